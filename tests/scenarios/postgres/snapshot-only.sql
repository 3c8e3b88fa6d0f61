-- A one-off copy finishes, and leaves nothing on the source.
CREATE TABLE t (id int PRIMARY KEY);
INSERT INTO t SELECT generate_series(1, 100);
--! job offset=snapshot snapshot_split_size=5
--! equal
--! until SELECT Status FROM jobs("type"="insert") => FINISHED
--! kill
--! start
--! sql SELECT Status FROM jobs("type"="insert") => FINISHED
--! source SELECT count(*) FROM pg_replication_slots WHERE database = current_database() => 0
