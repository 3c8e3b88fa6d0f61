-- Rows move between the copied part and the rest, and the log gives only their keys.
CREATE TABLE t (id int PRIMARY KEY, v int DEFAULT 7, body text);
INSERT INTO t SELECT g * 10, g, SHA2(g, 256) FROM series.numbers WHERE g <= 400;
--! job snapshot_split_size=10 snapshot_max_rows_per_second=120
--! until SELECT ChunksDone > 0 FROM job_tables() => 1
SET binlog_row_image = 'MINIMAL';
--! repeat 1 UPDATE t SET id = -{n} WHERE id = 4010 - {n} * 10; UPDATE t SET id = 3001 + {n} * 10 WHERE id = {n} * 10; INSERT INTO t (id) VALUES ({n} * 10 + 2);
--! kill
SET binlog_row_image = 'NOBLOB';
UPDATE t SET id = -id WHERE id BETWEEN 2500 AND 2900;
--! start
--! equal
