-- FINISH leaves a table with no key just its own columns. A job that copies nothing can take it up.
CREATE TABLE bag (a int, b int);
ALTER TABLE bag REPLICA IDENTITY FULL;
INSERT INTO bag VALUES (1, 2), (1, 2);
--! job
--! sql FINISH JOB j
--! replica SELECT * FROM bag => 1\|2; 1\|2
--! sql DROP JOB j
--! job offset=latest
--! sql WAIT FOR JOB j TIMEOUT 60
DELETE FROM bag WHERE ctid = '(0,1)'; INSERT INTO bag VALUES (3, 4);
--! equal
