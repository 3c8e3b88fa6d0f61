-- Published through their root, a dropped partition's rows are still in the log, and must not stay.
CREATE TABLE p (id int PRIMARY KEY) PARTITION BY RANGE (id);
CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10);
CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (10) TO (20);
INSERT INTO p VALUES (1), (11);
CREATE PUBLICATION pub FOR TABLE p WITH (publish_via_partition_root);
--! job publication_name=pub
--! equal
--! kill
INSERT INTO p VALUES (2), (12);
DROP TABLE p1;
--! start
--! equal
TRUNCATE p;
INSERT INTO p VALUES (13);
--! equal
