-- The removal of a row that was never copied does not take out a later one that equals it.
--! also to-postgres to-iceberg
CREATE TABLE t (n int);
ALTER TABLE t REPLICA IDENTITY FULL;
INSERT INTO t VALUES (1);
--! job offset=latest
--! sql WAIT FOR JOB j
BEGIN; DELETE FROM t; INSERT INTO t VALUES (1); COMMIT;
--! equal
