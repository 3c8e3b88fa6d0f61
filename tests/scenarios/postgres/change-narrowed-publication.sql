-- Someone takes a table out of the job's publication, so that a change to it is never logged.
CREATE TABLE t (id int PRIMARY KEY);
--! job
--! equal
--! remember publication SELECT pubname FROM pg_publication
BEGIN; ALTER PUBLICATION {publication} DROP TABLE t; INSERT INTO t VALUES (1); COMMIT;
--! equal
--! sql SELECT State, Note FROM job_tables() => LIVE\|.*publication.*
INSERT INTO t VALUES (2);
--! equal
