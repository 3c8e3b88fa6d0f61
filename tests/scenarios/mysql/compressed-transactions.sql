-- One connection turns compression on after the job's checks have passed.
--! needs mysql
CREATE TABLE t (id int PRIMARY KEY, body mediumtext);
CREATE TABLE u (id int PRIMARY KEY);
--! job
--! equal
SET binlog_transaction_compression = ON;
BEGIN; INSERT INTO t SELECT g, REPEAT(SHA2(g, 256), 300) FROM series.numbers; INSERT INTO u VALUES (1); DELETE FROM t WHERE id > 20; COMMIT;
--! admin INSERT INTO u VALUES (2)
--! equal
--! kill
SET binlog_transaction_compression_level_zstd = 19;
UPDATE t SET id = -id, body = UPPER(body);
XA START 'x'; INSERT INTO t VALUES (1, REPEAT('x', 5000)); XA END 'x'; XA PREPARE 'x'; XA COMMIT 'x';
--! start
--! equal
