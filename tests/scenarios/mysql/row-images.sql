-- The log leaves out unchanged columns, and those that an insert did not name.
--! also to-postgres
CREATE TABLE t (id int PRIMARY KEY, n int DEFAULT 7, at datetime(6) DEFAULT CURRENT_TIMESTAMP(6), body text, raw blob);
INSERT INTO t VALUES (1, 1, NULL, 'one', x'01'), (2, 2, NULL, 'two', x'02');
--! job
--! equal
SET binlog_row_image = 'NOBLOB';
UPDATE t SET n = n + 1; UPDATE t SET id = 20 WHERE id = 2; UPDATE t SET raw = NULL WHERE id = 1;
INSERT INTO t (id) VALUES (3);
--! equal
SET binlog_row_image = 'MINIMAL';
INSERT INTO t (id) VALUES (4), (5); INSERT INTO t (id, body) VALUES (6, 'six');
BEGIN; INSERT INTO t (id) VALUES (7); UPDATE t SET id = 70 WHERE id = 7; DELETE FROM t WHERE id = 5; COMMIT;
UPDATE t SET id = 10 WHERE id = 1; UPDATE t SET n = NULL WHERE id = 20;
--! equal
REPLACE INTO t (id, n) VALUES (6, 60);
INSERT INTO t (id) VALUES (3) ON DUPLICATE KEY UPDATE body = 'again';
--! equal
SET binlog_row_image = 'NOBLOB';
REPLACE INTO t (id, n) VALUES (3, 30);
--! equal
