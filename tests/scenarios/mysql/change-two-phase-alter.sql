-- An ALTER that is logged at its start and at its end takes effect once.
--! needs mariadb
CREATE TABLE t (id int PRIMARY KEY, a int, b int);
INSERT INTO t VALUES (1, 10, 20);
--! job
--! equal
SET SESSION binlog_alter_two_phase = ON;
ALTER TABLE t RENAME COLUMN a TO b, RENAME COLUMN b TO a;
--! equal
