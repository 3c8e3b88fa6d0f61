-- A new copy does not bring in a left-out column unasked when another has taken its name.
CREATE TABLE added (id int PRIMARY KEY, n int, card varchar(20));
CREATE TABLE traded (id int PRIMARY KEY, n int, card varchar(20), note varchar(20));
CREATE TABLE grown LIKE added;
CREATE TABLE other (id int PRIMARY KEY, card int);
INSERT INTO added SELECT g, g, 'secret' FROM series.numbers;
INSERT INTO traded SELECT g, g, 'secret', 'kept' FROM series.numbers;
INSERT INTO grown SELECT * FROM added;
--! sql CREATE JOB j PROPERTIES ('auto_resync_max_bytes' = '1 KB') ON STREAMING FROM MYSQL ({login}, 'table.*.exclude_columns' = 'card') TO DATABASE {target}
--! sql WAIT FOR JOB j
ALTER TABLE added MODIFY n varchar(20); ALTER TABLE traded MODIFY n varchar(20); ALTER TABLE grown MODIFY n varchar(20);
--! until SELECT count(*) FROM job_tables() WHERE State = 'NEEDS_RESYNC' => 3
ALTER TABLE added RENAME COLUMN card TO old_card; ALTER TABLE added ADD card varchar(20);
ALTER TABLE traded RENAME COLUMN card TO note, RENAME COLUMN note TO card;
ALTER TABLE grown ADD more int DEFAULT 7 AFTER id;
-- A column that is only added needs no leave.
--! sql RESYNC JOB j TABLE grown
--! replica_until SELECT * FROM grown WHERE id = 1 => 1\|7\|1
--! fails RESYNC JOB j TABLE added => added has changed .* a column that is left out may have a new name
--! sql ALTER JOB j FROM MYSQL ('table.added.exclude_columns' = 'old_card') TO DATABASE {target}
--! sql RESUME JOB j
--! until SELECT State FROM job_tables() WHERE SourceTable = 'added' => LIVE
--! replica SELECT * FROM added WHERE id = 1 => 1\|1
--! fails RESYNC JOB j TABLE traded => traded has changed .* a column that is left out may have a new name
-- That approval does not cover the table's next change.
--! sql RESUME JOB j
--! until SELECT State FROM job_tables() WHERE SourceTable = 'traded' => LIVE
CREATE TABLE elsewhere_traded (id int PRIMARY KEY, n varchar(20), note varchar(20), pan varchar(20));
RENAME TABLE traded TO old_traded, elsewhere_traded TO traded;
--! fails WAIT FOR JOB j => traded has changed .* a column that is left out may have a new name
