-- Rows that stepped aside for a unique index come back, with the destination's own columns.
--! needs to-postgres
CREATE TABLE t (id int PRIMARY KEY, seat int);
INSERT INTO t VALUES (1, 1), (2, 2);
--! replica CREATE TABLE t (id int PRIMARY KEY, seat int UNIQUE)
--! job
--! equal
--! replica ALTER TABLE t ADD mine int; UPDATE t SET mine = id
UPDATE t SET seat = 3 - seat;
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT id, seat, mine FROM t ORDER BY id => 1\|2\|1; 2\|1\|2
--! sql PAUSE JOB j
UPDATE t SET seat = 3 - seat;
DROP TABLE t;
--! sql RESUME JOB j
--! until SELECT State FROM job_tables() => DROPPED
--! replica SELECT id, seat, mine FROM t ORDER BY id => 1\|1\|1; 2\|2\|2
