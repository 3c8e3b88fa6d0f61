--! also to-postgres to-iceberg
CREATE TABLE t (id int PRIMARY KEY, v int);
INSERT INTO t SELECT g, 0 FROM generate_series(1, 5000) g;
--! job snapshot_split_size=100
--! equal
--! background DO $$ BEGIN FOR i IN 1..1500 LOOP UPDATE t SET v = v + 1 WHERE id % 97 = i % 97 AND id > 10; COMMIT; PERFORM pg_sleep(0.002); END LOOP; END $$
--! sql VERIFY JOB j => t\|OK\|5000\|0\|0\|0\|.*
--! replica DELETE FROM t WHERE id IN (1, 2)
--! replica UPDATE t SET v = -1 WHERE id = 3
--! replica INSERT INTO t (id, v) VALUES (-5, 0), (7000, 0), (7001, 0)
--! sql VERIFY JOB j => t\|DIFFERENT\|\d+\|2\|3\|1\|.*
--! sql VERIFY JOB j TABLE t REPAIR => t\|REPAIRED\|\d+\|2\|3\|1\|.*
--! join
--! equal
