-- On its own, the SELECT reads from an offset to the present, and can do so again.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY, v int);
CREATE PUBLICATION theirs FOR TABLE t;
SELECT pg_create_logical_replication_slot('kept', 'pgoutput');
INSERT INTO t VALUES (1, 1);
--! remember from SELECT pg_current_wal_lsn()
--! remember confirmed SELECT confirmed_flush_lsn FROM pg_replication_slots
INSERT INTO t VALUES (2, 2); UPDATE t SET v = 3 WHERE id = 1;
--! sql SELECT id, v FROM cdc_stream({stream}, 'table' = 't', 'slot_name' = 'kept', 'publication_name' = 'theirs', 'offset' = '{"lsn":"{from}"}') => 2\|2; 1\|3
--! source SELECT active, confirmed_flush_lsn FROM pg_replication_slots => f\|{confirmed}
--! sql SELECT sum(v) FROM cdc_stream({stream}, 'table' = 't', 'slot_name' = 'kept', 'publication_name' = 'theirs', 'offset' = '{"lsn":"{from}"}') => 5
