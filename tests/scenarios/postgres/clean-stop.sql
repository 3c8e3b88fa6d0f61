-- SIGTERM in mid-copy: the service exits with 0, and carries on when started again.
CREATE TABLE t (id int PRIMARY KEY);
INSERT INTO t SELECT generate_series(1, 1000);
--! job snapshot_split_size=20 snapshot_max_rows_per_second=400
--! until SELECT ChunksDone > 0 FROM job_tables() => 1
--! stop
DELETE FROM t WHERE id % 3 = 0;
--! start
--! equal
