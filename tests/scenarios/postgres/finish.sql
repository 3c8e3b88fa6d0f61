-- FINISH waits for the last change, cleans up the source, and lists what was not copied.
--! also to-postgres
CREATE TABLE t (id int PRIMARY KEY, v text DEFAULT 'none');
CREATE INDEX t_by_v ON t (v);
INSERT INTO t SELECT generate_series(1, 200);
--! job snapshot_split_size=10 snapshot_max_rows_per_second=500
INSERT INTO t VALUES (0, 'last');
--! sql FINISH JOB j => t\|t\|DEFAULT\|v\|ALTER TABLE .*"t" ALTER COLUMN "v" SET DEFAULT 'none'::text; t\|t\|INDEX\|t_by_v\|CREATE INDEX "t_by_v" ON .*"t" \(v\)
--! sql SELECT Status, Health FROM jobs() => FINISHED\|STOPPED
--! equal
--! source SELECT (SELECT count(*) FROM pg_replication_slots) + (SELECT count(*) FROM pg_publication) => 0
--! replica INSERT INTO t VALUES (201, 'first here')
--! fails RESUME JOB j => FINISHED
-- The list is kept, so it needs the source no more.
--! stop_source
--! kill
--! start
--! sql FINISH JOB j => .*'none'.*t_by_v.*
--! sql DROP JOB j
--! replica SELECT count(*) FROM t => 202
