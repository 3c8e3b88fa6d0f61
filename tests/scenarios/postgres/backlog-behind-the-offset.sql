-- The query starts at the slot's position, which is before the job's. What lies between is passed
-- over, though only it describes the table.
--! needs postgres 15
CREATE TABLE t (id int PRIMARY KEY, body text);
CREATE PUBLICATION theirs FOR TABLE t;
SELECT pg_create_logical_replication_slot('kept', 'pgoutput');
INSERT INTO t VALUES (-2, 'before');
INSERT INTO t VALUES (-1, 'just before');
--! remember start SELECT pg_current_wal_lsn()
INSERT INTO t SELECT g, repeat('x', 200) FROM generate_series(1, 50000) g;
--! job slot_name=kept publication_name=theirs offset={"lsn":"{start}"}
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT min(id), count(*) FROM t => 1\|50000
--! source SELECT temp_bytes > 10000000 FROM pg_stat_database WHERE datname = current_database() => t
