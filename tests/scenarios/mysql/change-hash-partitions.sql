-- No bounds say which rows a hash partition held.
CREATE TABLE p (id int PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 2;
INSERT INTO p SELECT g FROM series.numbers WHERE g <= 20;
--! job
--! equal
ALTER TABLE p TRUNCATE PARTITION p0;
--! equal
