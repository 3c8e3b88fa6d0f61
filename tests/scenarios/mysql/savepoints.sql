-- A rollback spares MyISAM's rows. Once a transaction has written some, the log keeps the InnoDB
-- rows that a savepoint undid, followed by ROLLBACK TO.
--! options --loose-gtid-mode=OFF --loose-enforce-gtid-consistency=OFF
CREATE TABLE t (id int PRIMARY KEY, v int);
CREATE TABLE plain (id int PRIMARY KEY) ENGINE = MyISAM;
--! job
--! equal
BEGIN; INSERT INTO t VALUES (1, 0); SAVEPOINT a; INSERT INTO t VALUES (2, 0); ROLLBACK TO a; INSERT INTO t VALUES (3, 0); COMMIT;
BEGIN; INSERT INTO t VALUES (4, 0); INSERT INTO plain VALUES (1); ROLLBACK;
--! equal
BEGIN; INSERT INTO t VALUES (5, 0); SAVEPOINT `a b`; DELETE FROM t WHERE id = 1; INSERT INTO plain VALUES (2);
SAVEPOINT deeper; UPDATE t SET v = 9; ROLLBACK TO `A B`; INSERT INTO t VALUES (6, 0);
SAVEPOINT `a b`; INSERT INTO t VALUES (7, 0); INSERT INTO plain VALUES (3); ROLLBACK TO `a b`; COMMIT;
--! equal
BEGIN; SAVEPOINT first; INSERT INTO t VALUES (8, 0); INSERT INTO plain VALUES (4); ROLLBACK TO first; COMMIT;
BEGIN; INSERT INTO t VALUES (9, 0); CREATE TEMPORARY TABLE scratch (id int); INSERT INTO plain VALUES (5); ROLLBACK;
--! equal
--! replica SELECT id FROM t ORDER BY id => 1; 3; 5; 6
