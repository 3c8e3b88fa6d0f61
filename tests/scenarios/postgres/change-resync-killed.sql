-- The old rows stay readable through a RESYNC that a kill interrupts. Only the named table is copied.
--! also to-postgres to-iceberg
CREATE TABLE t (id int PRIMARY KEY, mark int);
CREATE TABLE other (id int PRIMARY KEY, mark int);
INSERT INTO t SELECT g, 0 FROM generate_series(1, 1000) g;
INSERT INTO other VALUES (1, 0);
--! job snapshot_split_size=10
--! equal
--! replica UPDATE t SET mark = -1; UPDATE other SET mark = -1
--! fails RESYNC JOB j TABLE absent => absent
--! sql ALTER JOB j FROM POSTGRES ('snapshot_max_rows_per_second' = '20') TO DATABASE {target} ;; RESYNC JOB j TABLE t
--! until SELECT State, ChunksDone > 0 FROM job_tables() WHERE SourceTable = 't' => COPYING\|1
--! kill
--! replica SELECT count(*), sum(mark) FROM t => 1000\|-1000
DELETE FROM t WHERE id % 10 = 1;
--! start
--! sql SELECT count(*), sum(mark) FROM {target}.t => 1000\|-1000
--! sql ALTER JOB j FROM POSTGRES ('snapshot_max_rows_per_second' = '1000000') TO DATABASE {target}
--! equal t
--! replica SELECT mark FROM other => -1
--! sql PAUSE JOB j ;; RESYNC JOB j
--! kill
--! start
--! equal
