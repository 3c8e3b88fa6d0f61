-- Two columns trade names and trade them back, and a label under a domain is added and renamed.
CREATE TABLE t (id int PRIMARY KEY, a int, b int);
CREATE TYPE mood AS ENUM ('sad');
CREATE DOMAIN feeling AS mood;
CREATE TABLE u (id int PRIMARY KEY, f feeling);
--! job
--! equal
--! kill
ALTER TABLE t RENAME a TO x; ALTER TABLE t RENAME b TO a; ALTER TABLE t RENAME x TO b;
INSERT INTO t VALUES (1, 10, 20);
ALTER TABLE t RENAME a TO x; ALTER TABLE t RENAME b TO a; ALTER TABLE t RENAME x TO b;
ALTER TYPE mood ADD VALUE 'ok';
INSERT INTO u VALUES (1, 'ok');
ALTER TYPE mood RENAME VALUE 'ok' TO 'fine';
--! start
--! equal
ALTER TYPE mood ADD VALUE 'glad';
INSERT INTO u VALUES (2, 'glad');
--! equal
--! sql SELECT RowsCopied FROM job_tables() WHERE SourceTable = 'u' => 1
