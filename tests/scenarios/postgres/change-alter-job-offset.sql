-- The job is moved past a transaction.
CREATE TABLE t (id int PRIMARY KEY);
INSERT INTO t VALUES (1);
--! job
--! equal
--! sql PAUSE JOB j
INSERT INTO t VALUES (2);
--! remember after SELECT pg_current_wal_lsn()
INSERT INTO t VALUES (3);
--! fails ALTER JOB j PROPERTIES ('offset' = '{"lsn":"1"}') => (?i)offset|position|slot
--! sql ALTER JOB j PROPERTIES ('offset' = '{"lsn":"{after}"}') ;; RESUME JOB j
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT id FROM t ORDER BY id => 1; 3
--! sql VERIFY JOB j REPAIR => t\|REPAIRED\|3\|1\|0\|0\|.*
--! equal
