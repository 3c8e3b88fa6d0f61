-- New tables are found, dropped ones keep their copy, and two may trade names.
CREATE TABLE a (id int PRIMARY KEY);
INSERT INTO a VALUES (1);
--! job
--! equal
CREATE TABLE b (id int PRIMARY KEY, v int) SELECT 2 AS id, 2 AS v;
--! equal
RENAME TABLE a TO spare, b TO a, spare TO b; INSERT INTO a VALUES (3, 3);
--! equal
DROP TABLE b;
--! equal
--! sql SELECT State FROM job_tables() WHERE SourceTable = 'b' => DROPPED
--! replica SELECT id FROM b => 1
CREATE TABLE b (word varchar(9) PRIMARY KEY); INSERT INTO b VALUES ('again');
--! equal
