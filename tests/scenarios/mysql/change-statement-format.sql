-- The log has the statement alone, and nothing of what its trigger wrote.
CREATE TABLE t (id int PRIMARY KEY, v int);
CREATE TABLE history (id int PRIMARY KEY);
CREATE TRIGGER keep AFTER UPDATE ON t FOR EACH ROW INSERT INTO history VALUES (NEW.id);
INSERT INTO t VALUES (1, 0), (2, 0);
--! job
--! equal
SET SESSION binlog_format = 'STATEMENT'; UPDATE t SET v = 1; SET SESSION binlog_format = 'ROW';
--! equal
