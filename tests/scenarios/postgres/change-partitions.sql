-- A wrong value planted in one partition outlives what happens to the others.
--! also to-postgres to-iceberg
CREATE TABLE p (day date, id int, mark int DEFAULT 0, PRIMARY KEY (day, id)) PARTITION BY RANGE (day);
CREATE TABLE jan PARTITION OF p FOR VALUES FROM ('2024-01-01') TO ('2024-02-01');
CREATE TABLE feb PARTITION OF p FOR VALUES FROM ('2024-02-01') TO ('2024-03-01');
CREATE TABLE mar PARTITION OF p FOR VALUES FROM ('2024-03-01') TO ('2024-04-01');
INSERT INTO p SELECT date '2024-01-01' + g, g FROM generate_series(0, 90) g;
--! job include_tables=p
--! equal p
--! replica UPDATE p SET mark = -1 WHERE day = '2024-03-01'
CREATE TABLE apr PARTITION OF p FOR VALUES FROM ('2024-04-01') TO ('2024-05-01'); INSERT INTO p VALUES ('2024-04-01', 100);
CREATE TABLE may (LIKE p INCLUDING ALL); INSERT INTO may VALUES ('2024-05-01', 101);
ALTER TABLE p ATTACH PARTITION may FOR VALUES FROM ('2024-05-01') TO ('2024-06-01');
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT count(*), sum(mark) FROM p => 93\|-1
DROP TABLE jan;
TRUNCATE feb; INSERT INTO p VALUES ('2024-02-29', 102);
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT count(*), sum(mark) FROM p => 34\|-1
ALTER TABLE p DETACH PARTITION apr; INSERT INTO apr VALUES ('2024-04-02', 103);
CREATE TABLE rest PARTITION OF p DEFAULT; INSERT INTO p VALUES ('2030-01-01', 104);
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT count(*), sum(mark) FROM p => 34\|-1
-- The default partition has no bounds to delete by, so the table is copied again.
TRUNCATE rest;
--! equal p
