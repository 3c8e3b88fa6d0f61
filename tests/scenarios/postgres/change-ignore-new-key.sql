-- A new column cannot be ignored if it is the key.
CREATE TABLE t (v int);
ALTER TABLE t REPLICA IDENTITY FULL;
INSERT INTO t VALUES (1);
--! job schema_change_behavior=ignore
--! equal
ALTER TABLE t ADD id serial PRIMARY KEY; INSERT INTO t VALUES (2);
--! until SELECT Status, ErrorMsg ->> 'reason' FROM jobs() => PAUSED\|SCHEMA_CHANGED
--! sql RESUME JOB j
--! equal
