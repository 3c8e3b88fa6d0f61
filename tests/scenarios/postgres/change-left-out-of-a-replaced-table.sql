-- An outdated copy loses a column that the table in its place may have, however that renames it.
CREATE TABLE t (id int PRIMARY KEY, card text, n int);
CREATE TABLE other (id int PRIMARY KEY);
INSERT INTO t VALUES (1, 'secret', 2);
--! sql CREATE JOB j PROPERTIES ('auto_resync_max_bytes' = '1 KB') ON STREAMING FROM POSTGRES ({login}) TO DATABASE {target}
--! equal
--! kill
CREATE TABLE rebuilt (id int PRIMARY KEY, pan text, n int); INSERT INTO rebuilt SELECT * FROM t;
DROP TABLE t; ALTER TABLE rebuilt RENAME TO t;
--! start
--! until SELECT State FROM job_tables() ORDER BY SourceTable => LIVE; NEEDS_RESYNC
--! replica SELECT * FROM t => 1\|secret\|2
ALTER TABLE t RENAME pan TO number;
--! sql ALTER JOB j FROM POSTGRES ('table.t.exclude_columns' = 'number') TO DATABASE {target}
--! replica_until SELECT * FROM t => 1\|2
