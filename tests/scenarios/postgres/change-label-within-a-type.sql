-- A label is added, written inside another type, and renamed. One that is only added costs no copy.
CREATE TYPE mood AS ENUM ('sad');
CREATE DOMAIN feeling AS mood;
CREATE DOMAIN deep_feeling AS feeling;
CREATE TYPE entry AS (words text, m mood);
CREATE TYPE moods AS RANGE (subtype = mood);
CREATE TABLE listed (id int PRIMARY KEY, v mood[]);
CREATE TABLE paired (id int PRIMARY KEY, v entry);
CREATE TABLE nested (id int PRIMARY KEY, v entry[]);
CREATE TABLE deep (id int PRIMARY KEY, v deep_feeling);
CREATE TABLE ranged (id int PRIMARY KEY, v moods);
--! job
--! equal
ALTER TYPE mood ADD VALUE 'so, "so"';
ALTER TYPE mood ADD VALUE 'NULL';
INSERT INTO listed VALUES (1, ARRAY['so, "so"', 'NULL', NULL]::mood[]);
INSERT INTO paired VALUES (1, ROW('any', 'so, "so"')), (2, ROW('any', NULL));
INSERT INTO nested VALUES (1, ARRAY[ROW('any', 'so, "so"')::entry, NULL]);
INSERT INTO deep VALUES (1, 'NULL');
--! equal
--! sql SELECT SourceTable FROM job_tables() WHERE Note LIKE 'Copied again%' => ranged
--! kill
ALTER TYPE mood ADD VALUE 'ok';
INSERT INTO listed VALUES (3, '{sad,ok}');
INSERT INTO paired VALUES (3, ROW('any', 'ok'));
INSERT INTO nested VALUES (3, ARRAY[ROW('any', 'ok')::entry]);
INSERT INTO ranged VALUES (3, '[sad,ok]');
ALTER TYPE mood RENAME VALUE 'ok' TO 'fine';
--! start
--! equal
