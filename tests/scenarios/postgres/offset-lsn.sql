-- A position, in either form, in a slot that already holds the log from before it.
CREATE TABLE t (id int PRIMARY KEY);
CREATE PUBLICATION theirs FOR TABLE t;
SELECT pg_create_logical_replication_slot(name, 'pgoutput') FROM unnest('{first,second}'::name[]) name;
INSERT INTO t VALUES (1);
--! remember decimal SELECT pg_current_wal_lsn() - '0/0'
INSERT INTO t VALUES (2);
--! remember slashed SELECT pg_current_wal_lsn()
INSERT INTO t VALUES (3);
--! refused 'offset={"lsn":"{decimal}"}' => slot_name
--! refused 'offset={"lsn":"soon"}' slot_name=first publication_name=theirs => soon
--! job 'offset={"lsn":"{decimal}"}' slot_name=first publication_name=theirs
--! sql WAIT FOR JOB j TIMEOUT 60 ;; DROP JOB j
--! replica SELECT id FROM t ORDER BY id => 2; 3
--! job 'offset={"lsn":"{slashed}"}' slot_name=second publication_name=theirs TO existing_tables=replace
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT id FROM t ORDER BY id => 3
