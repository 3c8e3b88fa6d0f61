-- SELECT * leaves invisible columns out, and the log does not. An index on an expression, or a
-- unique one on long text, adds a column that only the log shows.
CREATE TABLE t (a int INVISIBLE DEFAULT 7, id int PRIMARY KEY, twice int AS (id * 2) VIRTUAL, body text, size int AS (LENGTH(body)) STORED, z int INVISIBLE);
/*!80013 CREATE INDEX by_sum ON t ((id + a)) */ /*M! CREATE UNIQUE INDEX by_body ON t (body) */;
INSERT INTO t (id, body, z) VALUES (1, 'one', 1), (2, 'two', 2);
--! job
--! equal
INSERT INTO t (id, body) VALUES (3, 'three'); UPDATE t SET a = 8, id = 10, body = 'ten' WHERE id = 1;
--! equal
SET binlog_row_image = 'MINIMAL';
UPDATE t SET id = 20, body = 'twenty' WHERE id = 2;
--! equal
