-- A wrong value planted in one partition outlives what happens to the others.
CREATE TABLE p (id int PRIMARY KEY, mark int) PARTITION BY RANGE (id) (PARTITION p0 VALUES LESS THAN (10), PARTITION p1 VALUES LESS THAN (20), PARTITION p2 VALUES LESS THAN (30));
INSERT INTO p SELECT g, 0 FROM series.numbers WHERE g <= 29;
--! job include_tables=p
--! equal p
--! replica UPDATE p SET mark = -1 WHERE id = 20
ALTER TABLE p ADD PARTITION (PARTITION p3 VALUES LESS THAN (40)); INSERT INTO p VALUES (30, 0);
--! sql WAIT FOR JOB j TIMEOUT 60
ALTER TABLE p TRUNCATE PARTITION p1; INSERT INTO p VALUES (19, 0);
--! sql WAIT FOR JOB j TIMEOUT 60
ALTER TABLE p DROP PARTITION p0; INSERT INTO p VALUES (1, 0);
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT count(*), sum(mark) FROM p => 13\|-1
--! sql VERIFY JOB j REPAIR => p\|REPAIRED\|13\|0\|0\|1\|.*
CREATE TABLE staged (id int PRIMARY KEY, mark int); INSERT INTO staged VALUES (35, 0);
ALTER TABLE p EXCHANGE PARTITION p3 WITH TABLE staged;
--! equal p
