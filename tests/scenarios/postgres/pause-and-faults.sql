-- Lost connections mend themselves; a pause lasts through a restart.
CREATE TABLE t (id int PRIMARY KEY, v int);
INSERT INTO t SELECT g, 0 FROM generate_series(1, 2000) g;
--! job snapshot_split_size=50 snapshot_max_rows_per_second=500
--! until SELECT ChunksDone > 0 FROM job_tables() => 1
--! cut
UPDATE t SET v = 1 WHERE id % 7 = 0;
--! equal
--! sql PAUSE JOB WHERE jobName = 'j'
--! kill
DELETE FROM t WHERE id < 100;
--! start
--! sleep 1
--! sql SELECT Status FROM jobs("type"="insert") => PAUSED
--! fails WAIT FOR JOB j TIMEOUT 5 => (?i)pause
--! sql resume job j
--! equal
--! cut
UPDATE t SET v = 2;
--! equal
