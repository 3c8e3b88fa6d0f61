-- A crash leaves a file that ends without naming the next one, while the service is down too.
--! needs mysql
--! options --gtid-mode=ON --enforce-gtid-consistency=ON
CREATE TABLE t (id int PRIMARY KEY, v int);
INSERT INTO t SELECT g, 0 FROM series.numbers;
--! job snapshot_split_size=20 snapshot_max_rows_per_second=400
--! repeat 1 UPDATE t SET v = v + 1 WHERE id % 7 = {n} % 7;
--! kill
DELETE FROM t WHERE id % 3 = 0;
--! crash_source
--! start_source
UPDATE t SET id = -id WHERE id % 5 = 0;
--! start
--! equal
