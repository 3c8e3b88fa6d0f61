-- Leaving out a new column does not erase the renamed one that has its name in the outdated copy.
CREATE TABLE t (id int PRIMARY KEY, digits varchar(20), n int);
INSERT INTO t SELECT g, 'kept', g FROM series.numbers;
CREATE TABLE other (id int PRIMARY KEY, card varchar(20));
INSERT INTO other VALUES (1, 'secret');
--! sql CREATE JOB j PROPERTIES ('auto_resync_max_bytes' = '1 KB') ON STREAMING FROM MYSQL ({login}) TO DATABASE {target}
--! equal
ALTER TABLE t RENAME COLUMN digits TO card;
--! equal
ALTER TABLE t RENAME COLUMN card TO pan, MODIFY n varchar(20);
--! until SELECT State FROM job_tables() ORDER BY SourceTable => LIVE; NEEDS_RESYNC
ALTER TABLE t ADD card varchar(20);
--! sql ALTER JOB j FROM MYSQL ('snapshot_split_size' = '1', 'snapshot_max_rows_per_second' = '1') TO DATABASE {target}
--! sql RESYNC JOB j TABLE t
--! until SELECT State FROM job_tables() ORDER BY SourceTable => LIVE; COPYING
--! sql ALTER JOB j FROM MYSQL ('table.*.exclude_columns' = 'card') TO DATABASE {target}
--! replica_until SELECT * FROM other => 1
--! replica SELECT * FROM t WHERE id = 1 => 1\|kept\|1
