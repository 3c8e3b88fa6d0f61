-- A column that a view keeps in an outdated copy is erased at the job's next start without the view.
--! needs to-postgres
CREATE TABLE gone (id int PRIMARY KEY, card text);
CREATE TABLE big (id int PRIMARY KEY, card text, n int);
INSERT INTO gone VALUES (1, 'secret'); INSERT INTO big VALUES (2, 'secret', 3);
--! sql CREATE JOB j PROPERTIES ('auto_resync_max_bytes' = '1 KB') ON STREAMING FROM POSTGRES ({login}) TO DATABASE {target}
--! equal
--! replica CREATE VIEW cards AS SELECT card FROM gone UNION SELECT card FROM big
DROP TABLE gone;
--! until SELECT State FROM job_tables() ORDER BY SourceTable => LIVE; DROPPED
--! sql PAUSE JOB j
ALTER TABLE big RENAME card TO pan; ALTER TABLE big ALTER n TYPE text USING 'n' || n;
--! sql ALTER JOB j FROM POSTGRES ('table.g*.exclude_columns' = 'card', 'table.big.exclude_columns' = 'pan') TO DATABASE {target}
--! sql RESUME JOB j
--! until SELECT State FROM job_tables() ORDER BY SourceTable => NEEDS_RESYNC; DROPPED
--! replica SELECT * FROM gone, big => 1\|secret\|2\|secret\|3
--! sql PAUSE JOB j
--! replica DROP VIEW cards
--! sql RESUME JOB j
--! replica_until SELECT * FROM gone => 1
--! replica_until SELECT * FROM big => 2\|3
