-- The source crashes in mid-copy, and is later shut down under a live job.
CREATE TABLE t (id int PRIMARY KEY, v int);
INSERT INTO t SELECT g, 0 FROM series.numbers;
--! job snapshot_split_size=20 snapshot_max_rows_per_second=400
--! until SELECT ChunksDone > 0 FROM job_tables() => 1
UPDATE t SET v = 1;
--! crash_source
--! until SELECT Health, ErrorMsg ->> 'code' FROM jobs() => RETRYING\|GET_REMOTE_DATA_ERROR
--! start_source
--! equal
UPDATE t SET v = 2 WHERE id % 2 = 0;
--! stop_source
--! start_source
DELETE FROM t WHERE id % 3 = 0;
--! equal
--! until SELECT Status, Health FROM jobs() => RUNNING\|OK
