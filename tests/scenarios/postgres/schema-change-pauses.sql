-- An index changes no row. A new column does, so the job stops before it and says why.
CREATE TABLE t (id int PRIMARY KEY, v int);
--! job
--! equal
CREATE INDEX ON t (v); INSERT INTO t VALUES (1, 1);
--! equal
ALTER TABLE t ADD surprise int DEFAULT 7; INSERT INTO t VALUES (2, 2);
--! until SELECT Status, ErrorMsg ->> 'reason', ErrorMsg ->> 'msg' FROM jobs() => PAUSED\|SCHEMA_CHANGED\|.*surprise.*
--! fails WAIT FOR JOB j TIMEOUT 60 => surprise
--! replica SELECT id FROM t => 1
