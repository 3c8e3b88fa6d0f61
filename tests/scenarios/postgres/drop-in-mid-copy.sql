-- DROP cleans the source and keeps what was copied.
CREATE TABLE t (id int PRIMARY KEY);
INSERT INTO t SELECT generate_series(1, 5000);
--! job snapshot_split_size=10 snapshot_max_rows_per_second=100
--! until SELECT ChunksDone > 0 FROM job_tables() => 1
--! sql DROP JOB j
--! source SELECT (SELECT count(*) FROM pg_replication_slots), count(*) FROM pg_publication => 0\|0
--! kill
--! start
--! sql SELECT (SELECT count(*) FROM jobs()), count(*) FROM __internal_schema.streaming_job_meta => 0\|0
--! sql SELECT count(*) BETWEEN 1 AND 4999 FROM {target}.t => 1
--! fails DROP JOB j => \bj\b
--! sql DROP JOB IF EXISTS j
