-- TRUNCATE, savepoints, and transactions that span a restart.
CREATE TABLE t (id int PRIMARY KEY, pad text);
CREATE TABLE child (id int PRIMARY KEY REFERENCES t);
INSERT INTO t SELECT g, 'x' FROM generate_series(1, 9) g;
INSERT INTO child VALUES (1);
--! job
--! equal
BEGIN; INSERT INTO t VALUES (10, 'gone'); TRUNCATE t CASCADE; INSERT INTO t VALUES (11, 'kept'); COMMIT;
--! equal
BEGIN; UPDATE t SET id = 12 WHERE id = 11; INSERT INTO t VALUES (11, 'again'); SAVEPOINT s; DELETE FROM t; ROLLBACK TO s; COMMIT;
--! connection 2
BEGIN; INSERT INTO t VALUES (13, 'open across the restart');
--! connection 1
INSERT INTO t SELECT g, md5(g::text) FROM generate_series(100, 300000) g;
--! sleep 0.3
--! kill
--! connection 2
COMMIT;
--! start
--! equal
