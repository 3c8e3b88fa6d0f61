-- A stored generated column is followed from version 18 on. Earlier logs lack it, so it is left out
-- with a note.
CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, gone int, doubled int GENERATED ALWAYS AS (n * 2) STORED, n int);
ALTER TABLE t DROP gone;
INSERT INTO t (n) VALUES (1);
--! job
--! ignore t.doubled
--! equal
INSERT INTO t (n) VALUES (2); UPDATE t SET n = n + 10;
--! equal
--! remember logged SELECT (current_setting('server_version_num')::int >= 180000)::int
--! sql SELECT count(*) FROM information_schema.columns WHERE table_schema = 'replica' AND column_name = 'doubled' => {logged}
--! sql SELECT Note NOT LIKE '%doubled%' FROM job_tables() => {logged}
