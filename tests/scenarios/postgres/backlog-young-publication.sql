-- The query, like the stream, must not pass over what was written before the publication was made.
CREATE TABLE t (id int PRIMARY KEY, body text);
SELECT pg_create_logical_replication_slot('kept', 'pgoutput');
--! remember start SELECT pg_current_wal_lsn()
INSERT INTO t SELECT g, repeat('x', 200) FROM generate_series(1, 50000) g;
CREATE PUBLICATION theirs FOR TABLE t;
INSERT INTO t VALUES (0, 'after');
--! job slot_name=kept publication_name=theirs offset={"lsn":"{start}"}
--! until SELECT Health, ErrorMsg ->> 'reason' FROM jobs() => NEEDS_ACTION\|PUBLICATION_CHANGED
