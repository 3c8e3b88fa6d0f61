-- DDL on other tables passes. On a followed one, the job stops before it and says why.
CREATE TABLE t (id int PRIMARY KEY);
--! job include_tables=t
--! equal
CREATE TABLE other (id int PRIMARY KEY); ALTER TABLE other ADD t int; DROP TABLE other;
CREATE TABLE series.t (id int PRIMARY KEY); USE series; ALTER TABLE t ADD v int; USE shop;
INSERT INTO t VALUES (1);
--! equal
ALTER TABLE t ADD surprise int DEFAULT 7; INSERT INTO t VALUES (2, 2);
--! until SELECT Status, ErrorMsg ->> 'reason' FROM jobs() => PAUSED\|SCHEMA_CHANGED
--! replica SELECT id FROM t => 1
