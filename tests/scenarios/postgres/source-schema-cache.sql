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

-- A composite type changes without touching its table's columns, so such a table is never cached.
CREATE TYPE pair AS (a int);
CREATE TABLE nested (id int PRIMARY KEY, p pair);
INSERT INTO nested VALUES (1, ROW(1));
--! sql WAIT FOR JOB j ;; SELECT p FROM replica.nested => \(1\)
ALTER TYPE pair ADD ATTRIBUTE b int;
--! sql WAIT FOR JOB j ;; SELECT p FROM replica.nested => \(1,\)
--! sql SELECT LOAD_SUCCESS_COUNT FROM information_schema.catalog_meta_cache_statistics WHERE CATALOG_NAME = 'internal' => 2
