-- An outdated copy loses each column that may have been renamed to an excluded one.
CREATE TABLE renamed (id int PRIMARY KEY, card varchar(20), note varchar(20), n int);
CREATE TABLE replaced LIKE renamed;
CREATE TABLE other (id int PRIMARY KEY);
INSERT INTO renamed SELECT g, 'secret', 'kept', g FROM series.numbers;
INSERT INTO replaced SELECT * FROM renamed;
--! sql CREATE JOB j PROPERTIES ('auto_resync_max_bytes' = '1 KB') ON STREAMING FROM MYSQL ({login}) TO DATABASE {target}
--! equal
ALTER TABLE renamed MODIFY n varchar(20);
ALTER TABLE replaced MODIFY n varchar(20);
--! until SELECT State FROM job_tables() ORDER BY SourceTable => LIVE; NEEDS_RESYNC; NEEDS_RESYNC
ALTER TABLE renamed RENAME COLUMN card TO pan;
ALTER TABLE replaced DROP note;
ALTER TABLE replaced RENAME COLUMN card TO note;
--! sql ALTER JOB j FROM MYSQL ('table.renamed.exclude_columns' = 'pan', 'table.replaced.exclude_columns' = 'note') TO DATABASE {target} ;; SHOW WARNINGS => .*renamed is NEEDS_RESYNC. If a column has taken the name of another.*
--! replica_until SELECT * FROM renamed, replaced WHERE renamed.id = 1 AND replaced.id = 2 => 1\|kept\|1\|2\|2
-- A guess does not keep a column that is back out of a new copy.
ALTER TABLE replaced ADD card varchar(20) DEFAULT 'new';
--! fails RESYNC JOB j TABLE replaced => it has the column card, which is left out of .*renamed
--! sql RESUME JOB j
--! replica_until SELECT * FROM replaced WHERE id = 2 => 2\|2\|new
-- A new copy does not bring an excluded one back unasked.
ALTER TABLE renamed RENAME COLUMN pan TO number;
--! kill
--! start
--! fails RESYNC JOB j TABLE renamed => a column that is left out may have a new name
