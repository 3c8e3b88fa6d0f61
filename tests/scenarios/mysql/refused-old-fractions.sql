-- The binlog does not tell how long these values are, so leaving the column out is no way round.
--! needs mariadb
SET GLOBAL mysql56_temporal_format = OFF;
CREATE TABLE t (id int PRIMARY KEY, seen datetime(3), v int);
--! refused => seen.*FORCE
--! refused table.t.exclude_columns=seen => seen.*FORCE
SET GLOBAL mysql56_temporal_format = ON;
ALTER TABLE t FORCE;
--! job
INSERT INTO t VALUES (1, '2024-03-09 21:00:00.5', 1);
--! equal
