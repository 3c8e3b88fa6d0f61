-- The job stops before each change to a followed table's columns, and RESUME applies that one.
CREATE TABLE t (id int PRIMARY KEY, v int);
--! job include_tables=t schema_change_behavior=pause
--! equal
CREATE TABLE other (id int PRIMARY KEY); ALTER TABLE other ADD t int; DROP TABLE other;
CREATE INDEX by_v ON t (v); INSERT INTO t VALUES (1, 1);
--! equal
ALTER TABLE t ADD surprise int DEFAULT 7; INSERT INTO t VALUES (2, 2, 2);
--! until SELECT Status, ErrorMsg ->> 'reason', ErrorMsg ->> 'msg' FROM jobs() => PAUSED\|SCHEMA_CHANGED\|.*RESUME.*
--! fails WAIT FOR JOB j TIMEOUT 60 => RESUME
--! replica SELECT * FROM t => 1\|1
--! sql RESUME JOB j
--! equal
ALTER TABLE t DROP v; INSERT INTO t VALUES (3, 3);
--! until SELECT Status, ErrorMsg ->> 'reason' FROM jobs() => PAUSED\|SCHEMA_CHANGED
--! sql RESUME JOB j
--! equal
