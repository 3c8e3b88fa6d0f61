-- A table that would lose rows or cut values without a word is refused, also if it becomes one.
--! needs to-postgres
CREATE TABLE t (id int PRIMARY KEY, v text, xs float8[], at timestamp);
INSERT INTO t VALUES (1, 'a', '{0.1}', NULL);
--! replica CREATE UNLOGGED TABLE t (id int PRIMARY KEY, v name, xs real[], at timestamp)
--! refused TO existing_tables=replace => UNLOGGED.*SET LOGGED
--! replica ALTER TABLE t SET LOGGED; CREATE TABLE heir () INHERITS (t)
--! refused TO existing_tables=replace => inherit from it.*NO INHERIT
--! replica DROP TABLE heir
--! refused => column v is name
--! replica ALTER TABLE t ALTER v TYPE text
--! refused => column xs is real\[\]
--! replica CREATE DOMAIN doubles AS float8[]; ALTER TABLE t ALTER xs TYPE doubles
--! job
--! equal
--! replica CREATE TABLE notes (id int REFERENCES t ON DELETE CASCADE)
UPDATE t SET v = 'b';
--! until SELECT ErrorMsg ->> 'reason', ErrorMsg ->> 'msg' FROM jobs() => DESTINATION_CONFLICT\|.*foreign key.*
--! replica DROP TABLE notes
--! sql RESUME JOB j
--! equal
--! replica ALTER TABLE t ALTER at TYPE timestamp(0)
UPDATE t SET at = '2024-01-01 00:00:00.5';
--! until SELECT ErrorMsg ->> 'reason', ErrorMsg ->> 'msg' FROM jobs() => VALUE_NOT_STORABLE\|.*column at .*
