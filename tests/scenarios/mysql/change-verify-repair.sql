-- Rows that change during VERIFY raise no alarm; those planted in the copy do.
CREATE TABLE t (id int PRIMARY KEY, v int);
INSERT INTO t SELECT g, 0 FROM series.numbers WHERE g <= 1000;
CREATE PROCEDURE churn() BEGIN DECLARE i int DEFAULT 0; WHILE i < 500 DO UPDATE t SET v = v + 1 WHERE id % 97 = i % 97 AND id > 10; DO SLEEP(0.003); SET i = i + 1; END WHILE; END;
--! job snapshot_split_size=50
--! equal
--! background CALL churn()
--! sql VERIFY JOB j => t\|OK\|1000\|0\|0\|0\|.*
--! replica DELETE FROM t WHERE id IN (1, 2); UPDATE t SET v = -1 WHERE id = 3; INSERT INTO t VALUES (-5, 0)
--! sql VERIFY JOB j => t\|DIFFERENT\|\d+\|2\|1\|1\|.*-5.*
--! sql VERIFY JOB j TABLE t REPAIR => t\|REPAIRED\|\d+\|2\|1\|1\|.*
--! fails VERIFY JOB j TABLE absent => absent
--! join
--! equal
