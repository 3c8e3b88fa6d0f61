-- Values at and beyond the limits of SQLite's numbers and dates.
CREATE TABLE t (id int PRIMARY KEY, n numeric, f float8, d date, ts timestamptz, grid int[]);
INSERT INTO t VALUES (1, 'NaN', 'NaN', 'infinity', '-infinity', '{{1,2},{3,4}}'), (2, 1e60 + 1, '-Infinity', '0044-03-15 BC', '294276-12-31 23:59:59Z', NULL), (3, 0.1234567890123456789, 5e-324, NULL, NULL, NULL);
--! job
--! equal
INSERT INTO t SELECT id + 10, n, f, d, ts, grid FROM t;
--! equal
