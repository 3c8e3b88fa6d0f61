-- Counts stay exact through writes during the copy, a kill, a repair, a new copy and a truncation.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY, at timestamp, note text);
INSERT INTO t SELECT g, timestamp '2024-01-01' + g * interval '1 minute', 'hush-' || g FROM generate_series(1, 12000) g;
CREATE TABLE bag (n int);
ALTER TABLE bag REPLICA IDENTITY FULL;
INSERT INTO bag SELECT g % 3 FROM generate_series(1, 30) g;
--! job snapshot_split_size=2000 snapshot_max_rows_per_second=6000
--! until SELECT RowCount, Confidence FROM table_stats() WHERE CatalogName = 'internal' AND TableName = 't' => [1-9]\d*\|ESTIMATED
DELETE FROM t WHERE id % 12 = 1;
UPDATE t SET id = -id WHERE id % 1000 = 0;
DELETE FROM bag WHERE n = 0;
--! kill
--! start
--! equal
--! until SELECT TableName, RowCount, Confidence, TimeColumn, MinTime, MaxTime FROM table_stats() => bag\|20\|EXACT\|NULL\|NULL\|NULL; t\|11000\|EXACT\|at\|2024-01-01 00:02:00\|2024-01-09 08:00:00
--! sql ALTER JOB j FROM POSTGRES ('snapshot_max_rows_per_second' = '1000000') TO DATABASE replica
--! replica DELETE FROM t WHERE id BETWEEN 2 AND 6
--! until SELECT RowCount, Confidence FROM table_stats() WHERE CatalogName = 'internal' AND TableName = 't' => 10995\|EXACT
--! sql VERIFY JOB j TABLE t REPAIR => t\|REPAIRED.*
TRUNCATE bag;
INSERT INTO bag VALUES (1);
--! equal
--! until SELECT RowCount, Confidence FROM table_stats() => 1\|EXACT; 11000\|EXACT
ALTER TABLE t RENAME at TO seen;
DELETE FROM t WHERE id < 0;
--! sql RESYNC JOB j TABLE t
--! equal
--! until SELECT RowCount, Confidence, TimeColumn, MaxTime FROM table_stats() WHERE TableName = 't' => 10988\|EXACT\|seen\|2024-01-09 07:59:00
--! sql DROP JOB j ;; DROP TABLE replica.bag ;; CREATE TABLE replica.own (k int)
--! stop
--! start
--! until SELECT TableName, RowCount, Confidence FROM table_stats() => own\|0\|EXACT; t\|10988\|EXACT
--! sql DROP DATABASE replica ;; SELECT count(*) FROM table_stats() => 0
