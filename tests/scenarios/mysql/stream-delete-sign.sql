CREATE TABLE people (name varchar(20) PRIMARY KEY, age int);
INSERT INTO people VALUES ('a', 1), ('b', 2);
--! sql CREATE DATABASE replica
--! sql CREATE TABLE replica.people (name varchar(20) PRIMARY KEY, age int)
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.people (name, age, __DORIS_DELETE_SIGN__) SELECT name, age, __DORIS_DELETE_SIGN__ FROM cdc_stream({stream}, "table" = "people", "offset" = "initial", "include_delete_sign" = "true")
--! equal
DELETE FROM people WHERE name = 'a';
UPDATE people SET name = 'c' WHERE name = 'b';
--! equal
