-- A column and a label that came and went while the service was down leave nothing behind.
CREATE TYPE mood AS ENUM ('sad');
CREATE TABLE t (id int PRIMARY KEY);
CREATE TABLE u (id int PRIMARY KEY, m mood);
INSERT INTO t VALUES (1), (2);
--! job
--! equal
--! kill
ALTER TABLE t ADD c text;
UPDATE t SET c = 'x';
ALTER TABLE t DROP c;
ALTER TABLE t ADD c text DEFAULT 'y';
ALTER TYPE mood ADD VALUE 'ok';
INSERT INTO u VALUES (1, 'ok');
ALTER TYPE mood RENAME VALUE 'ok' TO 'fine';
--! start
--! equal
ALTER TYPE mood ADD VALUE 'glad';
INSERT INTO u VALUES (2, 'glad');
--! equal
--! sql SELECT RowsCopied FROM job_tables() WHERE SourceTable = 'u' => 1
