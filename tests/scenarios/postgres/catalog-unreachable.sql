-- A catalog that does not answer fails its own statements on time, and holds up nothing else.
--! needs to-postgres
CREATE TABLE t (id int PRIMARY KEY);
INSERT INTO t VALUES (1);
--! sql CREATE JOB local ON STREAMING FROM POSTGRES ({login}) TO DATABASE replica
--! sql CREATE CATALOG silent PROPERTIES ({catalog}) ;; DROP CATALOG dest
--! replica_admin ALTER SYSTEM SET pre_auth_delay = 60
--! replica_admin SELECT pg_reload_conf()
--! kill
--! start
--! sql_in_background SELECT * FROM silent.public.t
--! fails SET query_timeout = 1 ;; CREATE CATALOG another PROPERTIES ({catalog}) => another was not created
--! fails SET query_timeout = 1 ;; SELECT * FROM silent.public.t => (?i)time
INSERT INTO t VALUES (2);
--! sql WAIT FOR JOB local TIMEOUT 30 ;; SELECT count(*) FROM replica.t => 2
--! sql CREATE CATALOG src PROPERTIES ("type" = "jdbc", {login}) ;; SELECT count(*) FROM src.public.t => 2
--! sql REFRESH CATALOG silent ;; DROP CATALOG silent ;; SHOW CATALOGS => internal\|internal; src\|jdbc
--! kill
--! crash_replica
--! start
