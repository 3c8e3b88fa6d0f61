-- A kill before the cut-over leaves a job that goes on; one after it, a job that ends by itself.
--! also to-postgres to-iceberg
CREATE TABLE t (id int PRIMARY KEY, v int DEFAULT 1);
INSERT INTO t SELECT generate_series(1, 1000);
--! job snapshot_split_size=500 snapshot_max_rows_per_second=10
--! sql_in_background FINISH JOB j
--! until SELECT RowsCopied > 0 FROM job_tables() => 1
--! kill
INSERT INTO t VALUES (0);
--! start
--! sql ALTER JOB j FROM POSTGRES ('snapshot_max_rows_per_second' = '100000') TO DATABASE {target}
--! equal
--! sql SELECT Status FROM jobs() => RUNNING
-- This holds up the clean-up, once the slot has gone.
--! connection 2
BEGIN; DO $$ BEGIN EXECUTE format('COMMENT ON PUBLICATION %I IS NULL', (SELECT pubname FROM pg_publication)); END $$;
--! sql_in_background FINISH JOB j
--! source SELECT count(*) FROM pg_replication_slots => 0
--! kill
ROLLBACK;
--! start
--! until SELECT Status FROM jobs() => FINISHED
--! equal
--! source SELECT count(*) FROM pg_publication => 0
--! sql FINISH JOB j => t\|t\|DEFAULT\|v\|.*
