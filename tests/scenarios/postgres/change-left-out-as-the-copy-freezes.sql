-- A column is left out by its new name, which comes with the change that puts the copy out of date.
--! also to-postgres to-iceberg
CREATE TABLE t (id int PRIMARY KEY, card text, n int);
INSERT INTO t VALUES (1, 'secret', 2);
--! sql CREATE JOB j PROPERTIES ('auto_resync_max_bytes' = '1 KB') ON STREAMING FROM POSTGRES ({login}) TO DATABASE {target}
--! equal
--! sql PAUSE JOB j
ALTER TABLE t RENAME card TO pan; ALTER TABLE t ALTER n TYPE text USING 'n' || n;
--! sql ALTER JOB j FROM POSTGRES ('table.t.exclude_columns' = 'pan') TO DATABASE {target}
--! sql RESUME JOB j
--! until SELECT State FROM job_tables() => NEEDS_RESYNC
--! replica_until SELECT * FROM t => 1\|2
