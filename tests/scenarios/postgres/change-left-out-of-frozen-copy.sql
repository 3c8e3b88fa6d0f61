-- A column that is left out is also erased from the copies that take no rows.
--! also to-postgres to-iceberg
CREATE TABLE big (card text, id int PRIMARY KEY, n int);
CREATE TABLE gone (id int PRIMARY KEY, card text);
CREATE TABLE bag (card text, n int);
ALTER TABLE bag REPLICA IDENTITY FULL;
CREATE TABLE anew (id int PRIMARY KEY, card text);
CREATE TABLE other (id int PRIMARY KEY);
INSERT INTO big VALUES ('secret', 1, 1); INSERT INTO gone VALUES (2, 'secret'); INSERT INTO bag VALUES ('secret', 3);
INSERT INTO anew VALUES (4, 'secret');
--! sql CREATE JOB j PROPERTIES ('auto_resync_max_bytes' = '1 KB') ON STREAMING FROM POSTGRES ({login}) TO DATABASE {target}
--! equal
ALTER TABLE big RENAME card TO digits;
--! equal
--! kill
ALTER TABLE big ALTER n TYPE text USING 'n' || n; ALTER TABLE big RENAME digits TO pan;
ALTER TABLE anew DROP card, ADD card text DEFAULT random()::text;
DROP TABLE gone;
ALTER TABLE bag REPLICA IDENTITY NOTHING;
--! start
--! until SELECT State FROM job_tables() ORDER BY SourceTable => NEEDS_RESYNC; SKIPPED; NEEDS_RESYNC; DROPPED; LIVE
--! sql ALTER JOB j FROM POSTGRES ('table.*.exclude_columns' = 'card, pan') TO DATABASE {target}
--! ignore anew.card big.pan bag.card
--! replica_until SELECT * FROM anew => 4
--! replica_until SELECT * FROM big => 1\|1
--! replica_until SELECT * FROM gone => 2
--! replica_until SELECT * FROM bag => 3(\|NULL)?
ALTER TABLE bag REPLICA IDENTITY FULL;
--! sql RESYNC JOB j
--! equal anew big bag
