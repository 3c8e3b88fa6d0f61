-- Rows from before an ALTER fit the new definition by their types, but not by their meaning.
--! needs mariadb
CREATE TABLE t (id int PRIMARY KEY, a int, b int);
--! remember before SELECT @@gtid_binlog_pos
INSERT INTO t VALUES (1, 10, 20);
ALTER TABLE t MODIFY b int AFTER id;
--! job offset='{"gtids":"{before}"}'
--! equal
--! sql ALTER JOB j PROPERTIES ('offset' = '{"gtids":"{before}"}')
--! equal
