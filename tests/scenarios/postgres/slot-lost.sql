-- A lost slot is a gap in the log: the job stops, and does not make itself a new one.
CREATE TABLE t (id int PRIMARY KEY);
--! job
--! equal
--! sql PAUSE JOB j
--! source SELECT active FROM pg_replication_slots => f
SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots;
--! sql RESUME JOB j
--! until SELECT Health, ErrorMsg ->> 'code', ErrorMsg ->> 'reason' FROM jobs() => NEEDS_ACTION\|CANNOT_RESUME_ERR\|SLOT_LOST
--! fails WAIT FOR JOB j TIMEOUT 60 => (?i)slot
--! remember end SELECT pg_current_wal_flush_lsn()
--! fails ALTER JOB j PROPERTIES ('offset' = '{"lsn":"{end}"}') => is gone
--! fails ALTER JOB j PROPERTIES ('offset' = '{"lsn":"FF/0"}') => the log ends at
--! fails RESYNC JOB j TABLE t => is gone
--! source SELECT count(*) FROM pg_replication_slots => 0
--! sql DROP JOB j
--! source SELECT count(*) FROM pg_publication => 0
