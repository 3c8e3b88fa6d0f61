-- A table that takes another's name is asked about twice if both leave a column out.
CREATE TABLE a (id int PRIMARY KEY, x varchar(20), n int);
CREATE TABLE b (id int PRIMARY KEY, ssn varchar(20), n int);
INSERT INTO a VALUES (1, 'secret', 2); INSERT INTO b VALUES (3, 'secret', 4);
--! sql CREATE JOB j ON STREAMING FROM MYSQL ({login}, 'table.a.exclude_columns' = 'x', 'table.b.exclude_columns' = 'ssn') TO DATABASE {target}
--! sql WAIT FOR JOB j
CREATE DATABASE {db}_side;
CREATE TABLE {db}_side.a LIKE b;
INSERT INTO {db}_side.a SELECT * FROM b;
RENAME TABLE a TO {db}_side.old, {db}_side.a TO a;
DROP DATABASE {db}_side;
--! fails WAIT FOR JOB j => a column that is left out may have a new name
--! sql RESUME JOB j
--! fails WAIT FOR JOB j => it has the column ssn, which is left out of
--! sql ALTER JOB j FROM MYSQL ('table.a.exclude_columns' = 'ssn') TO DATABASE {target}
--! sql RESUME JOB j
--! sql WAIT FOR JOB j
--! replica SELECT * FROM a => 3\|4
