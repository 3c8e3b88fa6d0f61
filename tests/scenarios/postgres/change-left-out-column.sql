-- A column stays out under its new name, through a restart and a new copy.
--! also to-iceberg
CREATE TABLE t (id int PRIMARY KEY, card varchar(20), v int);
INSERT INTO t VALUES (1, 'secret', 1);
--! job table.t.exclude_columns=card
--! ignore t.card t.pan
--! equal
ALTER TABLE t RENAME COLUMN card TO pan; INSERT INTO t VALUES (2, 'secret', 2);
--! equal
--! replica SELECT * FROM t ORDER BY id => 1\|1; 2\|2
--! kill
--! start
--! sql RESYNC JOB j TABLE t
--! equal
--! replica SELECT * FROM t ORDER BY id => 1\|1; 2\|2
