-- One statement writes both kinds of table, and is then rolled back. MyISAM's rows stay.
--! options --loose-gtid-mode=OFF --loose-enforce-gtid-consistency=OFF
CREATE TABLE t (id int PRIMARY KEY);
CREATE TABLE plain (id int PRIMARY KEY) ENGINE = MyISAM;
CREATE TRIGGER echo AFTER INSERT ON t FOR EACH ROW INSERT INTO plain VALUES (NEW.id);
--! job
--! equal
BEGIN; INSERT INTO t VALUES (1), (2); ROLLBACK;
--! equal
BEGIN; INSERT INTO t VALUES (3); SAVEPOINT a; INSERT INTO t VALUES (4); ROLLBACK TO a; COMMIT;
--! equal
--! replica SELECT id FROM plain ORDER BY id => 1; 2; 3; 4
