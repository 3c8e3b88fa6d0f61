-- Two columns trade names and trade them back. A partition may have its columns in its own order.
CREATE TABLE p (id int PRIMARY KEY, a int, b int) PARTITION BY RANGE (id);
CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10);
CREATE TABLE q (id int PRIMARY KEY, a int, b int) PARTITION BY RANGE (id);
CREATE TABLE q1 (id int PRIMARY KEY, b int, a int);
ALTER TABLE q ATTACH PARTITION q1 FOR VALUES FROM (0) TO (10);
--! job
--! equal
INSERT INTO q VALUES (1, 10, 20);
ALTER TABLE q ADD c int;
INSERT INTO q VALUES (2, 10, 20, 30);
--! equal
--! sql SELECT count(*) FROM job_tables() WHERE Note LIKE 'Copied again%' => 0
--! kill
ALTER TABLE p RENAME a TO x; ALTER TABLE p RENAME b TO a; ALTER TABLE p RENAME x TO b;
ALTER TABLE q RENAME a TO x; ALTER TABLE q RENAME b TO a; ALTER TABLE q RENAME x TO b;
INSERT INTO p VALUES (3, 10, 20); INSERT INTO q VALUES (3, 10, 20);
ALTER TABLE p RENAME a TO x; ALTER TABLE p RENAME b TO a; ALTER TABLE p RENAME x TO b;
ALTER TABLE q RENAME a TO x; ALTER TABLE q RENAME b TO a; ALTER TABLE q RENAME x TO b;
--! start
--! equal
