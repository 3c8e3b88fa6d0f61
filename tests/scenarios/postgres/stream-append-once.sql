CREATE TABLE events (id int PRIMARY KEY);
INSERT INTO events SELECT g * 1000 FROM generate_series(1, 500) g;
--! sql CREATE DATABASE replica
--! sql CREATE TABLE replica.feed (id int)
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.feed SELECT id FROM cdc_stream({stream}, "table" = "events", "offset" = "initial", "snapshot_split_size" = "10", "snapshot_max_rows_per_second" = "150")
--! until SELECT ChunksDone > 0 FROM job_tables() => 1
INSERT INTO events SELECT g * 1000 + 1 FROM generate_series(1, 500) g;
--! sleep 1
--! kill
--! start
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT count(*), count(DISTINCT id) FROM feed => 1000\|1000
