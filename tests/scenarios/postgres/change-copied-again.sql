-- Each of these needs a new copy, which mends a planted value and keeps the user's index.
--! also to-postgres
CREATE TYPE mood AS ENUM ('new', 'paid');
CREATE TABLE t (id int PRIMARY KEY, mark int, n int NOT NULL, e mood);
INSERT INTO t SELECT g, 0, g, 'paid' FROM generate_series(1, 20) g;
--! job
--! equal
--! replica CREATE INDEX by_mark ON t (mark)
--! replica UPDATE t SET mark = -1 WHERE id = 1
ALTER TABLE t ADD token uuid DEFAULT gen_random_uuid();
--! equal
--! sql SELECT State, length(Note) > 0 FROM job_tables() => LIVE\|1
ALTER TABLE t ALTER n TYPE int USING n * 2;
--! equal
ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (n);
UPDATE t SET id = 0;
--! equal
ALTER TYPE mood RENAME VALUE 'paid' TO 'settled';
--! equal
-- This fails if the index is gone.
--! replica DROP INDEX by_mark
