-- Compression of rows and of statements is turned on after the job's checks have passed.
--! needs mariadb
CREATE TABLE t (id int PRIMARY KEY, body mediumtext);
--! job
--! equal
SET GLOBAL log_bin_compress = ON, GLOBAL log_bin_compress_min_len = 10;
INSERT INTO t SELECT g, REPEAT('ab', g * g) FROM series.numbers WHERE g <= 200;
UPDATE t SET id = -id, body = UPPER(body) WHERE id % 2 = 0;
DELETE FROM t WHERE id % 3 = 0;
--! equal
TRUNCATE TABLE t /* long enough to be compressed */;
INSERT INTO t VALUES (1, '');
--! equal
