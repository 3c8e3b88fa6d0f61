-- CREATE returns although no slot can be made yet, and the job says whom it waits for.
CREATE TABLE t (id int PRIMARY KEY);
--! connection 2
BEGIN; INSERT INTO t VALUES (1);
--! remember pid SELECT pid FROM pg_stat_activity WHERE state = 'idle in transaction'
--! job
--! until SELECT JobRuntimeMsg FROM jobs() => .*\b{pid}\b.*
--! fails WAIT FOR JOB j TIMEOUT 1 => (?i)time|within
COMMIT;
--! equal
