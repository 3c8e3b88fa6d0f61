-- Published through its root, a partition logs its own identity, which for a while lacks the key.
CREATE TABLE p (id int PRIMARY KEY, u int NOT NULL) PARTITION BY RANGE (id);
CREATE TABLE p1 (u int NOT NULL, id int PRIMARY KEY);
ALTER TABLE p ATTACH PARTITION p1 FOR VALUES FROM (0) TO (10);
CREATE UNIQUE INDEX by_u ON p1 (u);
CREATE PUBLICATION pub FOR TABLE p WITH (publish_via_partition_root);
--! job publication_name=pub
--! equal
INSERT INTO p VALUES (1, 100);
--! equal
--! sql SELECT count(*) FROM job_tables() WHERE Note LIKE 'Copied again%' => 0
--! kill
ALTER TABLE p1 REPLICA IDENTITY USING INDEX by_u;
UPDATE p SET id = 2;
ALTER TABLE p1 REPLICA IDENTITY DEFAULT;
--! start
--! equal
