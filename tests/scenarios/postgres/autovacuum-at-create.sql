-- Publishing waits long enough for an autovacuum to give way.
--! admin ALTER SYSTEM SET autovacuum_naptime=1
--! admin SELECT pg_reload_conf()
CREATE TABLE t (id int PRIMARY KEY, v text) WITH (autovacuum_vacuum_cost_delay=100, autovacuum_vacuum_cost_limit=1);
INSERT INTO t SELECT g, repeat('x',200) FROM generate_series(1,30000) g;
SELECT pg_stat_force_next_flush();
--! source SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'autovacuum:%public.t' => 1
--! job
--! equal
