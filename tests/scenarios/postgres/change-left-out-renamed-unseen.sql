-- An outdated copy loses a left-out column that the source has since renamed or dropped, and no other.
--! also to-postgres to-iceberg
CREATE TABLE renamed (id int PRIMARY KEY, card text, note text, n int);
CREATE TABLE traded (id int PRIMARY KEY, card text, pan text, n int);
CREATE TABLE dropped (id int PRIMARY KEY, pan text, note text, n int);
CREATE TABLE listed (id int PRIMARY KEY, card text, note text, n int);
CREATE TABLE other (id int PRIMARY KEY);
INSERT INTO renamed VALUES (1, 'secret', 'kept', 1); INSERT INTO traded VALUES (2, 'secret', 'kept', 2);
INSERT INTO dropped VALUES (3, 'secret', 'kept', 3); INSERT INTO listed VALUES (4, 'secret', 'kept', 4);
--! sql CREATE JOB j PROPERTIES ('auto_resync_max_bytes' = '1 KB') ON STREAMING FROM POSTGRES ({login}) TO DATABASE {target}
--! equal
--! kill
ALTER TABLE renamed ALTER n TYPE text USING 'n'; ALTER TABLE traded ALTER n TYPE text USING 'n';
ALTER TABLE dropped ALTER n TYPE text USING 'n', DROP pan; ALTER TABLE listed ALTER n TYPE text USING 'n';
--! start
--! until SELECT count(*) FROM job_tables() WHERE State = 'NEEDS_RESYNC' => 4
ALTER TABLE renamed RENAME card TO pan; ALTER TABLE renamed DROP note;
ALTER TABLE traded RENAME pan TO note; ALTER TABLE traded RENAME card TO pan;
ALTER TABLE listed RENAME note TO remark; ALTER TABLE listed DROP card;
--! sql ALTER JOB j FROM POSTGRES ('table.renamed.exclude_columns' = 'pan', 'table.traded.exclude_columns' = 'pan', 'table.d*.exclude_columns' = 'pan', 'table.listed.include_columns' = 'id, remark, n') TO DATABASE {target}
--! replica_until SELECT * FROM renamed => 1\|kept\|1
--! replica_until SELECT * FROM dropped => 3\|kept\|3
--! replica_until SELECT * FROM listed => 4\|kept\|4
-- A column also answers to the name that the job last followed it by, so both of these go.
--! replica_until SELECT * FROM traded => 2\|2
-- The names seen are remembered, so a later start erases no more.
DROP TABLE listed;
--! until SELECT State FROM job_tables() WHERE SourceTable LIKE '%listed' => DROPPED
--! kill
--! start
INSERT INTO other VALUES (5);
--! replica_until SELECT * FROM other => 5
--! replica SELECT * FROM listed => 4\|kept\|4
-- Nor does a new copy bring it back.
ALTER TABLE renamed RENAME pan TO number;
--! sql RESYNC JOB j TABLE renamed
--! replica_until SELECT * FROM renamed => 1\|n
