-- 320 MB in one table, then twice that in one transaction's old and new rows.
CREATE TABLE wide (id int PRIMARY KEY, n int, body mediumtext) ENGINE = MyISAM;
INSERT INTO wide SELECT g, 0, REPEAT(SHA2(g, 256), 5000) FROM series.numbers;
--! job
--! sql WAIT FOR JOB j TIMEOUT 120
UPDATE wide SET n = 1;
--! sql WAIT FOR JOB j TIMEOUT 120
--! replica SELECT sum(n), sum(length(body)) FROM wide => 1000\|320000000
--! memory 256
