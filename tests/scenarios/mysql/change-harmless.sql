-- An index costs no copy: not beside a generated column, and not when the log is read from before it.
--! needs mariadb
CREATE TABLE t (id int PRIMARY KEY, n int, twice int AS (n * 2) STORED, made timestamp NULL);
--! remember before SELECT @@gtid_binlog_pos
INSERT INTO t (id, n) VALUES (1, 10);
ALTER TABLE t ADD INDEX (n);
--! job offset='{"gtids":"{before}"}'
--! equal
ALTER TABLE t ADD more int;
--! equal
--! sql SELECT RowsCopied FROM job_tables() => 0
