-- Of changes that are found together, each RESUME applies one for good.
--! needs to-embedded
CREATE TABLE a (id int PRIMARY KEY);
CREATE TABLE b (id int PRIMARY KEY);
--! job schema_change_behavior=pause
--! equal
BEGIN; ALTER TABLE a ADD n int; ALTER TABLE b ADD n int; COMMIT;
--! until SELECT ErrorMsg ->> 'msg' FROM jobs() => public.a has changed.*
--! sql RESUME JOB j
--! until SELECT ErrorMsg ->> 'msg' FROM jobs() => public.b has changed.*
--! replica SELECT count(n) FROM a => 0
--! sql RESUME JOB j
--! equal
