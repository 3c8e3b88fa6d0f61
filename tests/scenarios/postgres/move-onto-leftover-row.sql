-- Under merge, a key may move onto a row that only the copy has.
CREATE TABLE t (id int PRIMARY KEY, big text);
ALTER TABLE t ALTER big SET STORAGE EXTERNAL;
INSERT INTO t VALUES (1,repeat('x',9000)),(2,'old');
--! job
--! equal
--! sql DROP JOB j
DELETE FROM t WHERE id=2;
--! job offset=latest
--! sql WAIT FOR JOB j TIMEOUT 60
UPDATE t SET id=2;
--! equal
