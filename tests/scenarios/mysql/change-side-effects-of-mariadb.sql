-- A DEFAULT partition keeps rows of a later list. One statement may add a column and alter it, or
-- replace one that another is computed from.
--! needs mariadb
CREATE TABLE listed (id int PRIMARY KEY) PARTITION BY LIST (id) (PARTITION p VALUES IN (1), PARTITION rest DEFAULT);
CREATE TABLE t (id int PRIMARY KEY);
INSERT INTO listed VALUES (1), (2), (3);
CREATE TABLE computed (id int PRIMARY KEY, d int, g int AS (d + 1) STORED);
INSERT INTO t VALUES (1);
INSERT INTO computed (id, d) VALUES (1, 1);
--! job
--! equal
ALTER TABLE listed ADD PARTITION (PARTITION q VALUES IN (3));
ALTER TABLE listed DROP PARTITION q;
ALTER TABLE t ADD c int DEFAULT 5, ALTER c SET DEFAULT 7;
ALTER TABLE computed DROP d, ADD d int DEFAULT 5, ALGORITHM=COPY;
--! equal
