-- Published through the root, a new partition costs no whole copy, unless it is gone again.
CREATE TABLE p (id int PRIMARY KEY) PARTITION BY RANGE (id);
CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10);
INSERT INTO p VALUES (1);
CREATE PUBLICATION pub FOR TABLE p WITH (publish_via_partition_root);
--! job publication_name=pub
--! equal
CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (10) TO (20);
INSERT INTO p VALUES (2), (11);
--! equal
--! kill
CREATE TABLE p4 PARTITION OF p FOR VALUES FROM (30) TO (40);
DROP TABLE p1;
INSERT INTO p VALUES (31);
--! start
--! equal
--! sql SELECT count(*) FROM job_tables() WHERE Note LIKE 'Copied again%' => 0
--! kill
CREATE TABLE p3 PARTITION OF p FOR VALUES FROM (20) TO (30);
INSERT INTO p VALUES (21);
DROP TABLE p3;
--! start
--! equal
