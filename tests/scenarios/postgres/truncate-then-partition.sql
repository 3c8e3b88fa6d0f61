-- A partition made after a TRUNCATE is not missed in it.
CREATE TABLE p (id int PRIMARY KEY, v text) PARTITION BY RANGE (id);
CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10);
INSERT INTO p VALUES (5,'keep');
--! job
--! equal
BEGIN; TRUNCATE p; CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (10) TO (20); COMMIT;
--! equal
