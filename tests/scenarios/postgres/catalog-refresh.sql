-- Each catalog has caches of its own, and a refresh reaches only what it names.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY);
CREATE TABLE u (id int PRIMARY KEY);
INSERT INTO t VALUES (1);
INSERT INTO u VALUES (2);
--! sql CREATE CATALOG a PROPERTIES ("type" = "jdbc", {login})
--! sql CREATE CATALOG b PROPERTIES ("type" = "jdbc", "schema.cache.ttl-second" = "-1", {login})
--! sql SELECT count(*) FROM information_schema.catalog_meta_cache_statistics WHERE CATALOG_NAME <> 'internal' => 0
--! sql SELECT * FROM a.public.t, a.public.u, b.public.t AS bt => 1\|2\|1
ALTER TABLE t ADD v int DEFAULT 7;
ALTER TABLE u ADD v int DEFAULT 8;
--! sql USE a.public ;; REFRESH TABLE t
--! sql SELECT * FROM a.public.t, a.public.u, b.public.t AS bt => 1\|7\|2\|1
--! sql REFRESH DATABASE a.public
--! sql SELECT * FROM a.public.t, a.public.u, b.public.t AS bt => 1\|7\|2\|8\|1
--! sql SELECT CATALOG_NAME, ENGINE_NAME, TTL_SECOND, ESTIMATED_SIZE, LOAD_SUCCESS_COUNT FROM information_schema.catalog_meta_cache_statistics WHERE ENTRY_NAME = 'schema' AND CATALOG_NAME <> 'internal' => a\|jdbc\|86400\|2\|5; b\|jdbc\|-1\|1\|1

-- A table that was missing is not remembered as missing.
--! fails SELECT * FROM b.public.later => later
CREATE TABLE later (id int PRIMARY KEY);
--! sql SELECT count(*) FROM b.public.later => 0

-- What is cached needs no server.
--! sql REFRESH CATALOG a ;; USE a.public ;; DROP CATALOG a ;; SELECT database() IS NULL => 1
--! stop_source
--! sql DESC b.public.t => id\|[^;]*
--! sql REFRESH CATALOG b
--! fails DESC b.public.t => 127\.0\.0\.1
