-- A new column is left out, also after a restart. Any other change stops the job.
CREATE TABLE t (id int PRIMARY KEY, v int);
--! job schema_change_behavior=ignore
--! equal
ALTER TABLE t ADD surprise int DEFAULT 7; INSERT INTO t VALUES (1, 1, 1);
--! ignore t.surprise
--! equal
--! kill
INSERT INTO t VALUES (2, 2, 2);
--! start
--! equal
--! replica SELECT * FROM t ORDER BY id => 1\|1; 2\|2
ALTER TABLE t DROP v; INSERT INTO t VALUES (3, 3);
--! until SELECT Status, ErrorMsg ->> 'reason' FROM jobs() => PAUSED\|SCHEMA_CHANGED
--! replica SELECT id, v FROM t ORDER BY id => 1\|1; 2\|2
