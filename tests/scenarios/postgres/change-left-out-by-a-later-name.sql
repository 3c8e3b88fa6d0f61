-- A choice of columns follows a rename, also if it was made by a name that was not the column's first.
CREATE TABLE t (id int PRIMARY KEY, a text, n int);
CREATE TABLE u (id int PRIMARY KEY, a text, n int);
INSERT INTO t VALUES (1, 'secret', 2); INSERT INTO u VALUES (3, 'kept', 4);
--! sql CREATE JOB j ON STREAMING FROM POSTGRES ({login}) TO DATABASE {target}
--! equal
ALTER TABLE t RENAME a TO b; ALTER TABLE u RENAME a TO b;
--! equal
--! sql ALTER JOB j FROM POSTGRES ('table.t.exclude_columns' = 'b', 'table.u.include_columns' = 'id, b') TO DATABASE {target}
--! sql WAIT FOR JOB j
ALTER TABLE t RENAME b TO c; ALTER TABLE u RENAME b TO c;
--! sql WAIT FOR JOB j
--! kill
ALTER TABLE t RENAME c TO d; ALTER TABLE u RENAME c TO d;
--! start
--! sql WAIT FOR JOB j
--! replica SELECT * FROM t, u => 1\|2\|3\|kept
-- A name stands for a renamed column only in the list that had it, and only while that has it.
ALTER TABLE u ADD b text;
--! sql ALTER JOB j FROM POSTGRES ('table.u.include_columns' = 'id, d', 'table.u.exclude_columns' = 'b') TO DATABASE {target}
--! sql WAIT FOR JOB j
--! replica SELECT * FROM u => 3\|kept
-- Nor does its first name, once that is another's.
ALTER TABLE u ADD a text;
--! sql ALTER JOB j FROM POSTGRES ('table.u.exclude_columns' = 'a, b') TO DATABASE {target}
--! sql WAIT FOR JOB j
--! replica SELECT * FROM u => 3\|kept
ALTER TABLE u RENAME d TO e;
--! sql WAIT FOR JOB j
ALTER TABLE u ADD d text;
--! sql ALTER JOB j FROM POSTGRES ('table.u.exclude_columns' = 'd') TO DATABASE {target}
--! sql WAIT FOR JOB j
--! replica SELECT * FROM u => 3\|kept
-- Once a list has given up a name, it is free there for another column.
ALTER TABLE t ADD b text DEFAULT 'open';
--! sql ALTER JOB j FROM POSTGRES ('table.t.exclude_columns' = 'd') TO DATABASE {target}
--! sql WAIT FOR JOB j
--! sql ALTER JOB j FROM POSTGRES ('table.t.exclude_columns' = 'b') TO DATABASE {target}
--! sql WAIT FOR JOB j
--! replica SELECT id, d, n FROM t => 1\|secret\|2
