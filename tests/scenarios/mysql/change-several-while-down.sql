-- Two columns trade names, and a third is dropped and made anew, with rows in every shape.
CREATE TABLE t (id int PRIMARY KEY, a int, b int, c int);
INSERT INTO t VALUES (1, 10, 20, 30), (2, 11, 21, 31);
--! job
--! equal
--! kill
INSERT INTO t VALUES (3, 12, 22, 32);
ALTER TABLE t RENAME COLUMN a TO spare;
ALTER TABLE t RENAME COLUMN b TO a;
INSERT INTO t VALUES (4, 13, 23, 33);
ALTER TABLE t RENAME COLUMN spare TO b;
ALTER TABLE t DROP c;
INSERT INTO t VALUES (5, 14, 24);
ALTER TABLE t ADD c int DEFAULT 7;
UPDATE t SET c = 8 WHERE id = 2;
--! start
--! equal
