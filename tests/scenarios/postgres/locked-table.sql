-- A table that is locked in mid-copy holds up no other.
CREATE TABLE small (id int PRIMARY KEY);
CREATE TABLE big (id int PRIMARY KEY);
INSERT INTO big SELECT generate_series(1, 2000);
--! job snapshot_split_size=20 snapshot_max_rows_per_second=500
--! until SELECT State FROM job_tables() WHERE ChunksDone > 0 ORDER BY SourceTable => COPYING; LIVE
--! connection 2
BEGIN; LOCK big IN ACCESS EXCLUSIVE MODE;
--! connection 1
--! repeat 2 INSERT INTO small VALUES ({n})
INSERT INTO small VALUES (-1);
--! until SELECT min(id) FROM {target}.small => -1
--! connection 2
DELETE FROM big WHERE id % 2 = 0; COMMIT;
--! equal
