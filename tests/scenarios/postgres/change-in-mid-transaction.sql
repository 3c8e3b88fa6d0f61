-- Rows of several shapes share a transaction. A change that is rolled back leaves no trace.
CREATE TABLE t (id int PRIMARY KEY, a int, b int);
--! job
--! equal
BEGIN; INSERT INTO t VALUES (1, 1, 1); ALTER TABLE t ADD c int DEFAULT 7; INSERT INTO t VALUES (2, 2, 2, 2);
ALTER TABLE t DROP a; UPDATE t SET b = 9 WHERE id = 1; ALTER TABLE t RENAME b TO a; INSERT INTO t VALUES (3, 3, 3); COMMIT;
--! equal
BEGIN; ALTER TABLE t DROP c; INSERT INTO t VALUES (4, 4); ROLLBACK;
BEGIN; ALTER TABLE t ADD passing int; INSERT INTO t VALUES (5, 5, 5, 5); ALTER TABLE t DROP passing; COMMIT;
--! equal
BEGIN; ALTER TABLE t ADD d int DEFAULT 1; ALTER TABLE t ALTER d SET DEFAULT 2; INSERT INTO t (id) VALUES (6); COMMIT;
--! equal
