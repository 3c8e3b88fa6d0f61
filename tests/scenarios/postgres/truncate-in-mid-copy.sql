-- A partitioned table is emptied while it is copied, and again when it is live.
CREATE TABLE p (id int PRIMARY KEY) PARTITION BY HASH (id);
CREATE TABLE p_0 PARTITION OF p FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE p_1 PARTITION OF p FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO p SELECT generate_series(1, 600);
--! job snapshot_split_size=20 snapshot_max_rows_per_second=200
--! until SELECT ChunksDone > 0 FROM job_tables() => 1
TRUNCATE p; INSERT INTO p SELECT generate_series(1, 900, 7);
--! equal
TRUNCATE p; INSERT INTO p VALUES (2), (3);
--! equal
