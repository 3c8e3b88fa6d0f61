-- A generated column, which the log lacks, is left out with a note.
CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, gone int, doubled int GENERATED ALWAYS AS (n * 2) STORED, n int);
ALTER TABLE t DROP gone;
INSERT INTO t (n) VALUES (1);
--! job
--! ignore t.doubled
--! equal
INSERT INTO t (n) VALUES (2); UPDATE t SET n = n + 10;
--! equal
--! sql SELECT Note FROM job_tables() => .*doubled.*
