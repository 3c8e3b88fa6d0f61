-- A new table that cannot be published yet holds back no other.
CREATE TABLE t (id int PRIMARY KEY);
--! job
--! equal
--! sql PAUSE JOB j
CREATE TABLE a (id int PRIMARY KEY);
CREATE TABLE b (id int PRIMARY KEY);
INSERT INTO b VALUES (1);
--! connection 2
BEGIN; LOCK a IN SHARE UPDATE EXCLUSIVE MODE;
--! sql RESUME JOB j
--! until SELECT SourceTable, State FROM job_tables() ORDER BY 1 => a\|WAITING; b\|LIVE; t\|LIVE
