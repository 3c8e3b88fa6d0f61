-- A catalog's tables have their server's estimates, which are cached with their columns.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY, at timestamptz, price numeric(8,2)) WITH (autovacuum_enabled = off);
INSERT INTO t SELECT g, timestamptz '2024-01-01 00:00+00' + g * interval '1 hour', g % 7 FROM generate_series(1, 1000) g;
CREATE TABLE parted (id int, day date) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF parted FOR VALUES FROM (0) TO (100);
CREATE TABLE high PARTITION OF parted FOR VALUES FROM (100) TO (1000);
INSERT INTO parted SELECT g, date '2024-05-01' FROM generate_series(1, 300) g;
CREATE VIEW v AS SELECT * FROM t;
ANALYZE parted;
--! sql CREATE CATALOG src PROPERTIES ("type" = "jdbc", {login})
--! sql SELECT TableName, RowCount, Confidence, MinTime FROM table_stats() WHERE DatabaseName = 'public' AND TableName IN ('parted', 't', 'v') => parted\|300\|ESTIMATED\|2024-05-01; t\|NULL\|UNKNOWN\|NULL; v\|NULL\|UNKNOWN\|NULL
ANALYZE t;
--! sql SELECT Confidence FROM table_stats() WHERE CatalogName = 'src' AND TableName = 't' => UNKNOWN
--! sql REFRESH CATALOG src ;; SELECT RowCount, Bytes > 0, Confidence, TimeColumn, MinTime, MaxTime FROM table_stats() WHERE TableName = 't' => 1000\|1\|ESTIMATED\|at\|2024-01-01 01:00:00\|2024-02-11 16:00:00
--! stop_source
--! sql SELECT RowCount FROM table_stats() WHERE TableName = 't' => 1000
--! sql REFRESH CATALOG src ;; SELECT CatalogName, DatabaseName, Confidence FROM table_stats() => src\|NULL\|UNKNOWN
--! start_source
