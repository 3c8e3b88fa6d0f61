-- Outside the published schema, a table's changes are not sent.
--! needs postgres 15
CREATE SCHEMA aside;
CREATE TABLE t (id int PRIMARY KEY);
--! admin CREATE PUBLICATION pub FOR TABLES IN SCHEMA public
--! job publication_name=pub
--! equal
--! kill
ALTER TABLE t SET SCHEMA aside;
INSERT INTO aside.t VALUES (1);
ALTER TABLE aside.t SET SCHEMA public;
--! start
--! equal
