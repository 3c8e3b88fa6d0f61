-- A left-out column does not come into a new copy unasked under the name of one that was dropped.
CREATE TABLE t (id int PRIMARY KEY, card varchar(20), n int, note varchar(20));
INSERT INTO t SELECT g, 'secret', g, 'kept' FROM series.numbers;
--! sql CREATE JOB j PROPERTIES ('auto_resync_max_bytes' = '1 KB') ON STREAMING FROM MYSQL ({login}, 'table.t.exclude_columns' = 'card') TO DATABASE {target}
--! sql WAIT FOR JOB j
ALTER TABLE t MODIFY n varchar(20);
--! until SELECT State FROM job_tables() => NEEDS_RESYNC
ALTER TABLE t DROP note; ALTER TABLE t RENAME COLUMN card TO note;
--! fails RESYNC JOB j TABLE t => a column that is left out may have a new name
-- The approval is spent, though the new list leaves no doubt.
--! sql ALTER JOB j FROM MYSQL ('table.t.exclude_columns' = 'note') TO DATABASE {target}
--! sql RESUME JOB j
--! until SELECT State FROM job_tables() => LIVE
--! sql WAIT FOR JOB j
CREATE DATABASE {db}_side;
CREATE TABLE {db}_side.t (id int PRIMARY KEY, pan varchar(20), n varchar(20));
RENAME TABLE t TO {db}_side.old, {db}_side.t TO t;
DROP DATABASE {db}_side;
--! fails WAIT FOR JOB j => a column that is left out may have a new name
