-- A unique key without NULLs serves as the primary key. One that allows them does not.
CREATE TABLE t (maybe int UNIQUE, a int NOT NULL, b varchar(9) NOT NULL, v int, UNIQUE (b, a));
INSERT INTO t SELECT NULL, g % 4, g DIV 4, g FROM series.numbers WHERE g <= 20;
--! job snapshot_split_size=3
--! equal
UPDATE t SET a = a + 10 WHERE v < 5; DELETE FROM t WHERE v = 7;
SET binlog_row_image = 'MINIMAL';
UPDATE t SET v = -v; DELETE FROM t WHERE v = -8;
--! equal
