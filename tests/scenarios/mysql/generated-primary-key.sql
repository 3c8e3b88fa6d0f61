-- The server gives a table with no key an invisible one.
--! needs mysql
SET sql_generate_invisible_primary_key = ON;
CREATE TABLE t (v int);
INSERT INTO t SELECT g % 3 FROM series.numbers WHERE g <= 20;
--! job snapshot_split_size=3
--! equal
INSERT INTO t VALUES (1); DELETE FROM t WHERE v = 0 LIMIT 2; UPDATE t SET v = 5 WHERE v = 2;
--! equal
