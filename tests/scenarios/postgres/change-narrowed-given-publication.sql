-- A given publication is not ours to mend: the table waits for its owner.
CREATE TABLE t (id int PRIMARY KEY);
CREATE TABLE other (id int PRIMARY KEY);
CREATE PUBLICATION theirs FOR TABLE t, other;
--! job publication_name=theirs
--! equal
ALTER PUBLICATION theirs DROP TABLE t;
INSERT INTO t VALUES (1); INSERT INTO other VALUES (1);
--! equal other
--! sql SELECT State, Note FROM job_tables() WHERE SourceTable = 't' => SKIPPED\|.*ALTER PUBLICATION.*
--! source SELECT tablename FROM pg_publication_tables => other
ALTER PUBLICATION theirs ADD TABLE t;
--! equal
