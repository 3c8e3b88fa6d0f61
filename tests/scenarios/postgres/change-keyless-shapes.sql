-- Equal rows are counted through a new column, VERIFY and REPAIR, and a key that comes and goes.
CREATE TABLE bag (a int, b varchar(9));
ALTER TABLE bag REPLICA IDENTITY FULL;
INSERT INTO bag VALUES (1, NULL), (1, NULL), (1, ''), (2, 'x'), (2, 'X'), (NULL, NULL);
--! job
--! equal
ALTER TABLE bag ADD c int DEFAULT 7;
DELETE FROM bag WHERE ctid = (SELECT ctid FROM bag WHERE a = 1 AND b IS NULL LIMIT 1);
DELETE FROM bag WHERE b = 'X';
INSERT INTO bag VALUES (3, 'y', 0), (3, 'y', 0);
--! equal
--! sql VERIFY JOB j => bag\|OK\|6\|0\|0\|0\|.*
--! replica CREATE TEMP TABLE one AS SELECT DISTINCT * FROM bag WHERE a = 3; DELETE FROM bag WHERE a = 3; INSERT INTO bag SELECT * FROM one
--! sql VERIFY JOB j => bag\|DIFFERENT\|6\|1\|0\|0\|.*
--! sql VERIFY JOB j REPAIR => bag\|REPAIRED\|6\|1\|0\|0\|.*
--! equal
DELETE FROM bag WHERE a IS NULL OR a IN (1, 3);
ALTER TABLE bag ADD PRIMARY KEY (a);
--! equal
ALTER TABLE bag DROP CONSTRAINT bag_pkey;
INSERT INTO bag SELECT * FROM bag;
--! equal
