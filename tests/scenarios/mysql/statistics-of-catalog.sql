-- A catalog's tables have their server's estimates.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY, kind int, at datetime, KEY (kind));
INSERT INTO t SELECT g, g % 4, '2024-01-01' FROM series.numbers WHERE g <= 100;
CREATE VIEW v AS SELECT * FROM t;
ANALYZE TABLE t;
--! sql CREATE CATALOG src PROPERTIES ("type" = "jdbc", {login})
--! sql SELECT TableName, RowCount, Confidence, TimeColumn FROM table_stats() WHERE DatabaseName = '{db}' => t\|100\|ESTIMATED\|at; v\|NULL\|UNKNOWN\|NULL
