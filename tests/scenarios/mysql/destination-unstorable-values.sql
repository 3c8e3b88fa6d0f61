-- A value that PostgreSQL cannot hold stops the job, and the remedy in the message works.
--! needs to-postgres
SET sql_mode = '';
CREATE TABLE t (id int PRIMARY KEY, d datetime, tx varchar(9), tm time(2));
INSERT INTO t VALUES (1, '2024-01-01', 'a', '-838:59:59'), (2, '0000-00-00', 'b', '100:00:00.5');
--! job
--! until SELECT ErrorMsg ->> 'reason', ErrorMsg ->> 'msg' FROM jobs() => VALUE_NOT_STORABLE\|.*column d of \w+.t, in the row id = 2.*table.t.text_columns.*
--! sql ALTER JOB j FROM MYSQL ('table.t.text_columns' = 'd') TO DATABASE {target}
--! sql RESUME JOB j
--! equal
INSERT INTO t VALUES (3, '2021-00-00', 'x\0y', NULL);
--! until SELECT ErrorMsg ->> 'reason', ErrorMsg ->> 'msg' FROM jobs() => VALUE_NOT_STORABLE\|.*column tx of \w+.t, in the row id = 3.*NUL.*bytea.*
--! replica ALTER TABLE t ALTER tx TYPE bytea USING convert_to(tx, 'UTF8')
--! sql RESUME JOB j
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT d, encode(tx, 'hex') FROM t WHERE id = 3 => 2021-00-00 00:00:00\|780079
--! sql PAUSE JOB j
--! replica CREATE TABLE later (id int PRIMARY KEY, doc jsonb)
CREATE TABLE later (id int PRIMARY KEY, doc text);
INSERT INTO later SELECT g, IF(g = 617, '"\\u0000"', '{}') FROM series.numbers;
--! sql RESUME JOB j
--! until SELECT ErrorMsg ->> 'reason', ErrorMsg ->> 'msg' FROM jobs() => VALUE_NOT_STORABLE\|.*column doc of \w+.later, in the row id = 617.*u0000.*
