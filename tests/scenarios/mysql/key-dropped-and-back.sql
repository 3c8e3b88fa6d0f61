-- Rows that were written while the key was gone cannot be applied by it.
CREATE TABLE t (pos int NOT NULL, v int, UNIQUE KEY u (pos));
INSERT INTO t VALUES (1, 10), (2, 20);
--! job
--! equal
--! stop
DROP INDEX u ON t;
UPDATE t SET pos = pos + 1;
CREATE UNIQUE INDEX u ON t (pos);
--! start
--! equal
