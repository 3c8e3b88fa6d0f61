-- A job describes an unchanged table from the cache, and a changed one afresh.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY, v int);
INSERT INTO t VALUES (1, 1);
--! job
--! equal
--! sql SELECT HIT_COUNT > 0, LOAD_SUCCESS_COUNT, ESTIMATED_SIZE FROM information_schema.catalog_meta_cache_statistics WHERE CATALOG_NAME = 'internal' => 1\|1\|2
ALTER TABLE t RENAME COLUMN v TO w;
INSERT INTO t VALUES (2, 2);
--! equal
--! sql SELECT LOAD_SUCCESS_COUNT FROM information_schema.catalog_meta_cache_statistics WHERE CATALOG_NAME = 'internal' => 2
