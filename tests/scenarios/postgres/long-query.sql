-- A schema change waits for a query that reads the table, but not for ever.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY, v int);
INSERT INTO t VALUES (1, 1);
--! job
--! equal
--! sql CREATE CATALOG src PROPERTIES ('type' = 'jdbc', {login})
--! sql SELECT count(*) FROM replica.t JOIN src.public.t o USING (id) ;; SHOW PROFILE => Preload External Metadata Time\|[\d.]+\|loaded 1 table; Lock Table Time\|[\d.]+\|1 table, held for [\d.]+ ms; Analysis Time\|[\d.]+\|; Execution Time\|[\d.]+\|
--! fails SELECT * FROM src.public.t FOR VERSION AS OF 1 => only its present rows
CREATE FUNCTION for_long() RETURNS int LANGUAGE sql AS 'SELECT 1 FROM pg_sleep(300)';
CREATE VIEW slow AS SELECT for_long() AS id;
--! sql_in_background SELECT * FROM replica.t JOIN src.public.slow USING (id)
--! source SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' => 1
ALTER TABLE t DROP v;
--! fails WAIT FOR JOB j TIMEOUT 1 => timed out
--! equal t
--! source SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' => 1
--! kill
--! start
