-- A label is added, written and renamed, and another then takes its name.
CREATE TYPE mood AS ENUM ('sad');
CREATE TABLE t (id int PRIMARY KEY, m mood);
--! job
--! equal
--! kill
ALTER TYPE mood ADD VALUE 'ok';
INSERT INTO t VALUES (1, 'ok');
ALTER TYPE mood RENAME VALUE 'ok' TO 'fine';
ALTER TYPE mood ADD VALUE 'ok';
--! start
--! equal
