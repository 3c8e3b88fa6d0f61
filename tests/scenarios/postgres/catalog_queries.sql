-- Every kind of relation, every way to name it, and a cached definition that has gone stale.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY, name text, price numeric(6,2), twice int GENERATED ALWAYS AS (id * 2) STORED);
INSERT INTO t VALUES (1, 'a', 1.5), (2, 'b', NULL), (3, NULL, 3);
CREATE TABLE heir (PRIMARY KEY (id)) INHERITS (t);
INSERT INTO heir VALUES (9);
CREATE TABLE parts (id int PRIMARY KEY) PARTITION BY HASH (id);
CREATE TABLE part PARTITION OF parts FOR VALUES WITH (MODULUS 1, REMAINDER 0);
INSERT INTO parts VALUES (7);
CREATE TABLE keyed (k int[] PRIMARY KEY, v int[]);
INSERT INTO keyed VALUES ('[0:1]={1,2}', '[0:1]={1,2}');
--! job
--! sql WAIT FOR JOB j
CREATE FUNCTION total() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT count(*) FROM parts); END';
CREATE VIEW v AS SELECT id, total(), 1 / (id - 2) AS risky FROM ONLY t;
CREATE MATERIALIZED VIEW m AS SELECT 5 AS five;
CREATE VIEW endless AS SELECT generate_series(1, 1e12::bigint) AS n;
--! admin CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw; CREATE FOREIGN TABLE f (a int) SERVER files OPTIONS (program 'echo 4'); GRANT SELECT ON f TO app
--! sql CREATE CATALOG src PROPERTIES ('type' = 'jdbc', {login})
--! sql SELECT * FROM src.public.t ORDER BY id => 1\|a\|1.50\|2; 2\|b\|NULL\|4; 3\|NULL\|3.00\|6
--! sql SELECT * FROM src.public.parts, src.public.m, src.public.f => 7\|5\|4
--! sql SELECT count(*) FROM (SELECT * FROM src.public.keyed INTERSECT SELECT * FROM replica.keyed) => 1
--! sql SELECT n FROM src.public.endless LIMIT 2 => 1; 2
--! source SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'COPY%endless%' => 0

-- The view fails if the server computes `risky` for id 2.
--! fails SELECT risky FROM src.public.v => division by zero
--! sql SELECT sum(id), max(total) FROM src.public.v => 6\|1
--! sql SELECT risky FROM src.public.v WHERE id IN (1, '3', NULL) ORDER BY 1 => -1; 1
--! sql SELECT risky FROM src.public.v WHERE id > 1 + 1 => 1
--! sql EXPLAIN SELECT name FROM src.public.t WHERE id > 5 AND name LIKE 'a%' AND price IN (1, 2) => join order: t; reorder: skipped \(NO_JOINS\); SCAN t[^;]*; +table: src.public.t; +columns: id, name, price; +pushed down: "id" > 5; +pushed down or looked up when run: price IN \(...\)

--! sql SHOW DATABASES FROM src => public
--! sql SHOW TABLES FROM src.PUBLIC LIKE 'part%' => part; parts
--! sql DESC src.public.t => id\|bigint\|NO\|PRI\|NULL\|; name\|text.*; price\|decimal\(6,2\).*
--! sql SHOW CREATE TABLE src.public.parts => parts\|CREATE TABLE `parts` \(\s+`id` bigint NOT NULL,\s+PRIMARY KEY \(`id`\)\s+\)
--! sql SWITCH src ;; SELECT public.t.name, internal.replica.parts.id FROM public.t, internal.replica.parts WHERE src.public.t.id = 1 => a\|7
--! sql USE SRC.Public ;; SELECT T.name, database(), j.Name FROM T, jobs() j WHERE T.id = 2 => b\|public\|j
--! sql USE src.public ;; SELECT DISTINCT CATALOG_NAME FROM information_schema.catalog_meta_cache_statistics WHERE ENGINE_NAME = 'jdbc' => src
--! sql USE src.public ;; SWITCH internal ;; SHOW DATABASES => replica
--! fails SWITCH nowhere => no catalog named nowhere
--! fails USE src.nowhere => src.nowhere' does not exist
--! fails SELECT * FROM src.public.nothing => src.public.nothing' does not exist
--! fails INSERT INTO src.public.t VALUES (1) => read-only
--! fails DROP TABLE src.public.t => read-only
--! fails SWITCH src ;; CREATE DATABASE d => read-only

CREATE SCHEMA "o'; --""s";
CREATE TABLE "o'; --""s"."x""; DROP TABLE t; --" ("a""b" text, "c'd" int, "C'D" int);
INSERT INTO "o'; --""s"."x""; DROP TABLE t; --" VALUES ('''); --\', 1, 2), ('other', 3, 4);
--! sql SELECT `c'd`, `C'D:1` FROM src.`o'; --"s`.`x"; DROP TABLE t; --` WHERE `a"b` = '''); --\\' => 1\|2
CREATE TABLE "Twin" AS SELECT 1 AS n;
CREATE TABLE "twiN" AS SELECT 2 AS n;
--! sql SELECT a.n, b.n FROM src.public.Twin a, src.public.twiN b => 1\|2
--! sql REFRESH DATABASE src.public
--! fails SELECT * FROM src.public.twin => ambiguous
--! fails SELECT (SELECT src.public.Twin.n FROM src.public.twiN) FROM src.public.Twin => alias

CREATE TABLE s (a int, b int, c int);
INSERT INTO s VALUES (1, 2, 3);
--! sql SELECT * FROM src.public.s => 1\|2\|3
ALTER TABLE s DROP a, ALTER b TYPE text, ADD d int;
--! sql SELECT c FROM src.public.s => 3
--! fails SELECT a FROM src.public.s => a is gone.*REFRESH TABLE
--! fails SELECT c FROM src.public.s WHERE b < 10 => b is now text.*REFRESH TABLE
--! sql USE src.public ;; REFRESH TABLE S ;; SELECT * FROM s => 2\|3\|NULL
DROP TABLE s;
--! fails SELECT * FROM src.public.s => gone.*REFRESH TABLE
--! sql SELECT count(*) FROM src.public.t => 3
--! crash_source
--! start_source
--! sql SELECT count(*) FROM src.public.t => 3
