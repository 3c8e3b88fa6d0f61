-- The job stops once before rows or a table go. The rewrite that TRUNCATE looks like is no second change.
CREATE TABLE narrow (id int PRIMARY KEY, v int);
CREATE TABLE p (id int PRIMARY KEY) PARTITION BY RANGE (id);
CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10);
CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (10) TO (20);
INSERT INTO narrow VALUES (1, 0); INSERT INTO p VALUES (1), (11);
--! admin CREATE PUBLICATION everything FOR ALL TABLES
--! job publication_name=everything schema_change_behavior=ignore
--! equal
TRUNCATE narrow;
INSERT INTO narrow VALUES (2, 0);
--! fails WAIT FOR JOB j TIMEOUT 60 => narrow has changed .*it was truncated.*RESUME
--! replica SELECT id FROM narrow => 1
--! sql RESUME JOB j
--! equal
TRUNCATE p1;
--! fails WAIT FOR JOB j TIMEOUT 60 => the partition p1 was truncated
--! replica SELECT id FROM p ORDER BY id => 1; 11
--! sql RESUME JOB j
--! equal
-- An approval covers no later change of the same kind.
TRUNCATE p1;
--! fails WAIT FOR JOB j TIMEOUT 60 => the partition p1 was truncated
--! sql RESUME JOB j
--! equal
DROP TABLE narrow;
--! fails WAIT FOR JOB j TIMEOUT 60 => narrow has changed .*it was dropped
--! sql RESUME JOB j ;; WAIT FOR JOB j TIMEOUT 60
--! sql SELECT State FROM job_tables() WHERE SourceTable = 'narrow' => DROPPED
--! replica SELECT id FROM narrow => 2
