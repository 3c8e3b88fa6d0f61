-- With any standby allowed to be the synchronous one, the job must not take that place.
CREATE TABLE t (id int PRIMARY KEY);
--! admin ALTER SYSTEM SET synchronous_commit = local
--! admin ALTER SYSTEM SET synchronous_standby_names = '*'
--! stop_source
--! start_source
--! job
--! equal
INSERT INTO t VALUES (1);
--! remember written SELECT pg_current_wal_lsn()
--! equal
--! source SELECT confirmed_flush_lsn >= '{written}' FROM pg_replication_slots => t
--! source SELECT count(*) FROM pg_stat_replication WHERE sync_state IN ('sync', 'quorum') => 0
