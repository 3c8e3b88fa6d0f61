-- Tables large enough to be copied before their keys are built end exact, and with those keys.
--! needs to-postgres
CREATE TABLE quiet (id int PRIMARY KEY, v text);
CREATE TABLE written (id int PRIMARY KEY, v text);
INSERT INTO quiet SELECT g, repeat(md5(g::text), 30) FROM generate_series(1, 10000) g;
INSERT INTO written SELECT * FROM quiet;
--! job snapshot_split_size=100
--! until SELECT sum(ChunksDone) > 5 FROM job_tables() => 1
--! kill
UPDATE written SET id = -id WHERE id % 1000 = 1;
DELETE FROM written WHERE id % 1000 = 2;
--! start
--! equal
--! replica SELECT indexname FROM pg_indexes WHERE tablename IN ('quiet', 'written') ORDER BY 1 => quiet_pkey; written_pkey
-- Each key was made by another transaction than its table.
--! replica SELECT count(*) FROM pg_constraint k JOIN pg_type t ON t.typrelid = k.conrelid WHERE k.contype = 'p' AND t.typname IN ('quiet', 'written') AND k.xmin <> t.xmin => 2
