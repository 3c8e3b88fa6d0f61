-- Tables and columns come and go on a running job.
CREATE TABLE a (id int PRIMARY KEY, card varchar(20));
CREATE TABLE b (id int PRIMARY KEY);
INSERT INTO a VALUES (1, 'secret'); INSERT INTO b VALUES (1);
--! job include_tables=a
--! equal a
--! sql ALTER JOB j FROM POSTGRES ('include_tables' = 'a, b') TO DATABASE {target}
--! equal
--! sql ALTER JOB j FROM POSTGRES ('table.a.exclude_columns' = 'card') TO DATABASE {target}
INSERT INTO a VALUES (2, 'secret');
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT * FROM a ORDER BY id => 1; 2
--! sql ALTER JOB j FROM POSTGRES ('table.a.exclude_columns' = '') TO DATABASE {target}
--! equal
--! sql ALTER JOB j FROM POSTGRES ('include_tables' = 'a') TO DATABASE {target}
--! sql WAIT FOR JOB j TIMEOUT 60
--! kill
INSERT INTO a VALUES (3, ''); INSERT INTO b VALUES (2);
--! start
--! equal a
--! sql SELECT SourceTable FROM job_tables() => a
--! replica SELECT id FROM b => 1
--! sql PAUSE JOB j
--! sql ALTER JOB j FROM POSTGRES ('table.a.exclude_columns' = 'card') TO DATABASE {target} ;; SHOW WARNINGS => .*paused, so its copies keep all their columns.*
--! sql RESUME JOB j ;; WAIT FOR JOB j TIMEOUT 60
--! replica SELECT * FROM a ORDER BY id => 1; 2; 3
