-- FINISH leaves no progress tables in the embedded store, and a later job makes them again.
CREATE TABLE t (id int PRIMARY KEY);
INSERT INTO t VALUES (1);
--! job
--! sql FINISH JOB j
--! replica SELECT name FROM sqlite_schema WHERE name LIKE '%millrace%' => _millrace_format
--! sql DROP JOB j
--! sql DROP TABLE replica.t
--! job
INSERT INTO t VALUES (2);
--! equal
--! sql DROP JOB j
--! replica SELECT name FROM sqlite_schema WHERE name LIKE '%millrace%' => _millrace_format
