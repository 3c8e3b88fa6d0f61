-- A backlog is fetched by one query, and the stream takes over where it ends. The table without a key
-- would show a change that came twice.
--! needs postgres 15
CREATE TABLE t (id int PRIMARY KEY, at timestamptz, span interval, body text);
CREATE TABLE bag (n int, word text);
ALTER TABLE bag REPLICA IDENTITY FULL;
--! admin ALTER ROLE app SET TimeZone = 'Asia/Tokyo'
--! admin ALTER ROLE app SET IntervalStyle = sql_standard
--! job
--! equal
--! sql PAUSE JOB j
--! connection 2
BEGIN;
INSERT INTO bag VALUES (-1, 'begun before the backlog, and committed after it');
--! connection 1
INSERT INTO t SELECT g, now(), g * interval '1 day 1 s', repeat('é', 100) FROM generate_series(1, 50000) g;
ALTER TABLE t ADD extra int DEFAULT 7;
UPDATE t SET extra = id WHERE id % 10 = 0;
INSERT INTO bag SELECT g % 10, 'naïve' FROM generate_series(1, 100) g;
--! sql_in_background RESUME JOB j
--! repeat 2 INSERT INTO bag VALUES ({n}, 'meanwhile')
--! connection 2
COMMIT;
--! equal
--! source SELECT temp_bytes > 10000000 FROM pg_stat_database WHERE datname = current_database() => t
--! remember end SELECT pg_current_wal_lsn()
--! source SELECT confirmed_flush_lsn >= '{end}' FROM pg_replication_slots WHERE database = current_database() => t
--! kill
UPDATE t SET body = upper(body);
DELETE FROM bag WHERE n = 3;
INSERT INTO bag VALUES (4, 'once');
--! start
--! cut
--! kill
--! start
--! equal
