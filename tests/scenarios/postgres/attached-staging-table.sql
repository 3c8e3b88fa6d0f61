-- What a table went through before it was attached is no change to its parent.
CREATE TABLE p (id int PRIMARY KEY, v text) PARTITION BY RANGE (id);
CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10);
INSERT INTO p VALUES (5,'keep'),(6,'keep');
--! admin CREATE PUBLICATION pub FOR ALL TABLES
--! job publication_name=pub include_tables=p
--! equal
BEGIN; CREATE TABLE p2 (LIKE p INCLUDING ALL); INSERT INTO p2 VALUES (5,'stray'),(15,'new'); DELETE FROM p2 WHERE id < 10; ALTER TABLE p ATTACH PARTITION p2 FOR VALUES FROM (10) TO (20); COMMIT;
--! equal
--! replica SELECT id FROM p ORDER BY id => 5; 6; 15
