-- A prepared transaction counts when it commits, also if that is after a restart.
CREATE TABLE t (id int PRIMARY KEY);
--! job
--! equal
BEGIN; INSERT INTO t VALUES (1); PREPARE TRANSACTION 'kept';
BEGIN; INSERT INTO t VALUES (2); PREPARE TRANSACTION 'undone';
INSERT INTO t VALUES (3);
--! equal
--! kill
COMMIT PREPARED 'kept';
ROLLBACK PREPARED 'undone';
--! start
--! equal
