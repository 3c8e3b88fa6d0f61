-- A long copy neither holds back finished tables nor keeps one transaction open.
CREATE TABLE a_small (id int PRIMARY KEY);
CREATE TABLE big (id int PRIMARY KEY);
INSERT INTO big SELECT generate_series(1, 60000);
--! job snapshot_split_size=200 snapshot_max_rows_per_second=1000
--! until SELECT State FROM job_tables() WHERE SourceTable = 'a_small' => LIVE
INSERT INTO a_small VALUES (1);
CREATE SCHEMA side;
CREATE TABLE side.mark AS SELECT pg_current_wal_lsn() AS lsn;
--! source SELECT confirmed_flush_lsn >= lsn FROM pg_replication_slots, side.mark WHERE database = current_database() => t
--! sleep 6
--! source SELECT count(*) FROM pg_stat_activity WHERE usename = 'app' AND backend_xmin IS NOT NULL AND xact_start < now() - interval '5 s' => 0
--! sql SELECT State FROM job_tables() WHERE SourceTable = 'big' => COPYING
