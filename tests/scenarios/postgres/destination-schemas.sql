-- Schemas stay apart, letter case counts, and a job never follows what it writes.
--! needs to-postgres
CREATE SCHEMA "e.u";
CREATE TABLE t (id int PRIMARY KEY);
CREATE TABLE "T" (id int PRIMARY KEY);
CREATE TABLE "e.u"."a.""b" (id int);
ALTER TABLE "e.u"."a.""b" REPLICA IDENTITY FULL;
INSERT INTO t VALUES (1);
INSERT INTO "T" VALUES (2);
INSERT INTO "e.u"."a.""b" VALUES (3);
--! sql CREATE CATALOG itself PROPERTIES ('type' = 'jdbc', {login})
--! fails CREATE JOB j ON STREAMING FROM POSTGRES ({login}) TO DATABASE itself.public ('existing_tables' = 'replace') => source's own database
--! refused TO target_name={table}_with_a_suffix_so_long_that_the_destination_would_cut_the_name_short => longer than
--! job schema=* TO target_name={schema}.{table}
--! sql WAIT FOR JOB j TIMEOUT 60
--! sql RESYNC JOB j
--! sql WAIT FOR JOB j TIMEOUT 60
--! sql DROP JOB j
--! replica SELECT * FROM t, "T", "e.u"."a.""b" => 1\|2\|3
--! replica SELECT count(*) FROM pg_class WHERE relname LIKE '\_millrace%' => 0
