-- A transaction is prepared, and the job then comes to follow a column and a table that it wrote.
CREATE TABLE t (id int PRIMARY KEY, card int);
CREATE TABLE u (id int PRIMARY KEY);
INSERT INTO t VALUES (1, 0);
--! job include_tables=t table.t.exclude_columns=card
--! sql WAIT FOR JOB j TIMEOUT 60
XA START 'x'; UPDATE t SET card = 1; INSERT INTO t VALUES (2, 2); INSERT INTO u VALUES (1); XA END 'x'; XA PREPARE 'x';
--! sql WAIT FOR JOB j TIMEOUT 60
--! sql ALTER JOB j FROM MYSQL ('include_tables' = 't,u', 'table.t.exclude_columns' = '') TO DATABASE {target}
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT id, card FROM t => 1\|0
XA COMMIT 'x';
--! equal
--! replica SELECT id, card FROM t ORDER BY id => 1\|1; 2\|2
--! replica SELECT id FROM u => 1
