-- A job that still waits for its slot can be dropped, and the slot does not appear afterwards.
CREATE TABLE t (id int PRIMARY KEY);
BEGIN; INSERT INTO t VALUES (1);
--! remember pid SELECT pid FROM pg_stat_activity WHERE state = 'idle in transaction'
--! job
--! until SELECT JobRuntimeMsg FROM jobs() => .*\b{pid}\b.*
--! sql DROP JOB j
COMMIT;
--! source SELECT count(*) FROM pg_stat_activity WHERE usename = 'app' AND pid <> {pid} => 0
--! source SELECT (SELECT count(*) FROM pg_replication_slots), count(*) FROM pg_publication => 0\|0
