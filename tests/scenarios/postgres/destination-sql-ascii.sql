-- A database with no encoding takes each byte for a character, and would cut what is too long.
--! needs to-postgres
CREATE TABLE t (id int PRIMARY KEY, v varchar(2), vs varchar(2)[]);
INSERT INTO t VALUES (1, 'é', '{ab}'), (2, 'éé', '{éé}');
--! replica_admin UPDATE pg_database SET encoding = pg_char_to_encoding('SQL_ASCII') WHERE datname = current_database()
--! job
--! until SELECT ErrorMsg ->> 'reason', ErrorMsg ->> 'msg' FROM jobs() => VALUE_NOT_STORABLE\|.*column v of public.t, in the row id = 2.*
--! replica ALTER TABLE t ALTER v TYPE text
--! sql RESUME JOB j
--! until SELECT ErrorMsg ->> 'reason', ErrorMsg ->> 'msg' FROM jobs() => VALUE_NOT_STORABLE\|.*column vs of public.t, in the row id = 2.*
--! replica ALTER TABLE t ALTER vs TYPE text[]
--! sql RESUME JOB j
--! equal
