-- The server takes both spellings for one savepoint. Taking the second for one that was never
-- logged would discard row 1, so the tables are copied again.
--! needs mariadb
CREATE TABLE t (id int PRIMARY KEY);
CREATE TABLE plain (id int PRIMARY KEY) ENGINE = MyISAM;
--! job
--! equal
BEGIN; INSERT INTO t VALUES (1); SAVEPOINT `é`; INSERT INTO t VALUES (2); INSERT INTO plain VALUES (1); ROLLBACK TO `É`; COMMIT;
--! equal
--! sql SELECT Note FROM job_tables() WHERE SourceTable = 't' => Copied again .*savepoint.*
