-- Each of these needs a new copy, which mends a planted value and keeps the user's index.
CREATE TABLE t (id int PRIMARY KEY, mark int, n int NOT NULL, e enum('new','paid'));
INSERT INTO t SELECT g, 0, g, 'paid' FROM series.numbers WHERE g <= 20;
--! job
--! equal
--! replica CREATE INDEX by_mark ON t (mark)
--! replica UPDATE t SET mark = -1 WHERE id = 1
ALTER TABLE t ADD seen datetime(6) DEFAULT CURRENT_TIMESTAMP(6);
--! equal
--! sql SELECT State, length(Note) > 0 FROM job_tables() => LIVE\|1
ALTER TABLE t MODIFY n varchar(9) NOT NULL;
--! equal
ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (n);
UPDATE t SET id = 0;
--! equal
ALTER TABLE t MODIFY e enum('PAID','void','new');
--! equal
-- This fails if the index is gone.
--! replica DROP INDEX by_mark
