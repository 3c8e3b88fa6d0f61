-- It looks like a rewrite, so the table is copied again. But that is no change of its schema.
CREATE TABLE narrow (id int PRIMARY KEY, v int);
INSERT INTO narrow VALUES (1, 0);
--! admin CREATE PUBLICATION everything FOR ALL TABLES
--! job publication_name=everything schema_change_behavior=ignore
--! equal
TRUNCATE narrow;
INSERT INTO narrow VALUES (2, 0);
--! equal
