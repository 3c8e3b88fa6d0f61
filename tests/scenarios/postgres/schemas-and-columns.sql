-- Tables of the same name in two schemas, each with its own choice of columns.
CREATE SCHEMA eu;
CREATE TABLE people (id int PRIMARY KEY, name text, ssn text);
CREATE TABLE eu.people (LIKE people INCLUDING ALL);
INSERT INTO people VALUES (1, 'a', 'private');
INSERT INTO eu.people VALUES (2, 'b', 'private');
--! refused table.people.exclude_columns=snn => snn
--! job schema=public,eu table.public.people.exclude_columns=ssn table.eu.people.include_columns=id,name
--! sql WAIT FOR JOB j TIMEOUT 30
INSERT INTO eu.people VALUES (3, 'c', 'private');
--! sql WAIT FOR JOB j TIMEOUT 30
--! replica SELECT * FROM public_people => (?!.*private)1\|a.*
--! replica SELECT * FROM eu_people ORDER BY id => (?!.*private)2\|b.*; 3\|c.*
