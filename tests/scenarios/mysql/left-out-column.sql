-- MySQL 8 cannot show this label exactly, which matters only if the job follows the column.
CREATE TABLE t (id int PRIMARY KEY, mood enum('sure', 'what?') CHARACTER SET utf8mb4, v int);
INSERT INTO t VALUES (1, 'what?', 1);
--! ignore t.mood
--! job table.t.exclude_columns=mood
--! equal
INSERT INTO t VALUES (2, 'what?', 2); UPDATE t SET v = 3, mood = 'sure' WHERE id = 1;
--! equal
