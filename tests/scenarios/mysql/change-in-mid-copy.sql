-- One change that is followed in place and one that is not, both between chunks.
CREATE TABLE t (id int PRIMARY KEY, a int, b int);
INSERT INTO t SELECT g, g, -g FROM series.numbers WHERE g <= 400;
--! job snapshot_split_size=10 snapshot_max_rows_per_second=200
--! until SELECT ChunksDone > 0 FROM job_tables() => 1
ALTER TABLE t DROP a, ADD c int DEFAULT 3;
UPDATE t SET c = id WHERE id % 7 = 0;
--! replica_until SELECT * FROM t WHERE id = 1 => 1\|-1\|3
ALTER TABLE t MODIFY b varchar(9);
DELETE FROM t WHERE id > 150;
--! equal
