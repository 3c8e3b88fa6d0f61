-- Traffic on other tables must not pile up behind the slot.
CREATE TABLE quiet (id int PRIMARY KEY);
CREATE TABLE noise (t text);
--! job include_tables=quiet
--! ignore noise
--! equal
INSERT INTO noise SELECT repeat('x', 500) FROM generate_series(1, 20000);
CREATE TABLE mark AS SELECT pg_current_wal_lsn() AS lsn;
--! source SELECT confirmed_flush_lsn >= lsn FROM pg_replication_slots, mark WHERE database = current_database() => t
UPDATE noise SET t = 'a table outside the job stays writable';
