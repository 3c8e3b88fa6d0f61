-- A count that is taken while commits go on misses none and has none twice.
--! needs to-embedded
CREATE TABLE t (id serial PRIMARY KEY);
INSERT INTO t SELECT FROM generate_series(1, 20000);
--! job
--! equal
--! kill
--! start
--! sql RESYNC JOB j
--! repeat 2 INSERT INTO t DEFAULT VALUES; DELETE FROM t WHERE id = {n} AND id % 2 = 0
--! equal
--! until SELECT RowCount = (SELECT count(*) FROM replica.t), Confidence FROM table_stats() => 1\|EXACT
