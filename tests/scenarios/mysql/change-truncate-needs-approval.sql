-- The job stops before each TRUNCATE, and before a table goes.
CREATE TABLE t (id int PRIMARY KEY);
INSERT INTO t VALUES (1);
--! job schema_change_behavior=pause
--! equal
INSERT INTO t VALUES (2); TRUNCATE t; INSERT INTO t VALUES (3); TRUNCATE t; INSERT INTO t VALUES (4);
--! fails WAIT FOR JOB j TIMEOUT 60 => it was truncated.*RESUME
--! replica SELECT id FROM t ORDER BY id => 1; 2
--! sql RESUME JOB j
--! fails WAIT FOR JOB j TIMEOUT 60 => it was truncated
--! replica SELECT id FROM t => 3
--! sql RESUME JOB j
--! equal
-- An approval is spent also if the change no longer needs it.
TRUNCATE t; INSERT INTO t VALUES (5);
--! fails WAIT FOR JOB j TIMEOUT 60 => it was truncated
--! sql ALTER JOB j FROM MYSQL ('schema_change_behavior' = 'evolve') TO DATABASE {target}
--! sql RESUME JOB j
--! equal
--! sql ALTER JOB j FROM MYSQL ('schema_change_behavior' = 'pause') TO DATABASE {target}
TRUNCATE t; INSERT INTO t VALUES (4);
--! fails WAIT FOR JOB j TIMEOUT 60 => it was truncated
--! sql RESUME JOB j
--! equal
DROP TABLE t;
--! fails WAIT FOR JOB j TIMEOUT 60 => it was dropped
--! sql RESUME JOB j ;; WAIT FOR JOB j TIMEOUT 60
--! sql SELECT State FROM job_tables() => DROPPED
--! replica SELECT id FROM t => 4
