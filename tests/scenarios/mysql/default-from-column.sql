-- A default that names the column b is no string of bits.
--! needs mariadb
CREATE TABLE t (id int PRIMARY KEY, b int);
INSERT INTO t VALUES (1, 7);
--! job
--! equal
ALTER TABLE t ADD c int DEFAULT b;
--! equal
