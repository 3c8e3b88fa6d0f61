-- A job holds on to its catalog, follows changes to it, and shares none of its tables.
--! needs to-postgres
CREATE TABLE t (id int PRIMARY KEY);
INSERT INTO t VALUES (1);
--! fails CREATE JOB k ON STREAMING FROM POSTGRES ({login}) TO DATABASE absent.public => no catalog named absent
--! fails CREATE JOB k ON STREAMING DO INSERT INTO dest.public.t SELECT * FROM cdc_stream({stream}, "table" = "t") => only insert into an embedded table
--! job
--! equal
--! sql SELECT count(*) FROM information_schema.schemata WHERE CATALOG_NAME = 'internal' AND SCHEMA_NAME = 'public' => 0
--! fails DROP CATALOG dest => job j writes to the catalog dest

-- An open transaction keeps a job from starting, so the destination does not know its table yet.
--! connection 2
BEGIN;
SELECT txid_current();
--! sql SWITCH dest ;; CREATE JOB waits ON STREAMING FROM POSTGRES ({login}) TO DATABASE other
--! fails CREATE JOB k ON STREAMING FROM POSTGRES ({login}) TO DATABASE DEST.public ("target_name" = "other.{table}") => job waits already writes the table t
COMMIT;
--! sql DROP JOB waits

-- Letter case tells tables and schemas apart, but not catalogs.
--! sql PAUSE JOB j
--! sql CREATE JOB k ON STREAMING FROM POSTGRES ({login}, "table.t.target_table" = "T") TO DATABASE DEST.public
--! sql WAIT FOR JOB k ;; DROP JOB k
--! replica SELECT id FROM "T" => 1
--! sql ALTER JOB j FROM POSTGRES ("snapshot_split_size" = "5") TO DATABASE Dest.public ;; RESUME JOB j
--! fails ALTER JOB j FROM POSTGRES TO DATABASE dest.Public => cannot change the target
--! fails ALTER JOB j FROM POSTGRES TO DATABASE public => cannot change the target

-- The catalog is there again before the job resumes.
--! kill
INSERT INTO t VALUES (2);
--! start
--! equal

-- What the job changed is not read from the cache once it has been waited for.
--! sql SELECT * FROM dest.public.t WHERE id = 1 => 1
ALTER TABLE t ADD v int DEFAULT 7;
--! sql WAIT FOR JOB j ;; SELECT * FROM dest.public.t WHERE id = 1 => 1\|7

-- Connections made with the old login would still work, so only a restart ends them.
--! replica_admin CREATE ROLE heir LOGIN PASSWORD 'other' IN ROLE app
--! sql ALTER CATALOG dest SET PROPERTIES ("user" = "heir", "password" = "other")
INSERT INTO t VALUES (3);
--! equal
--! replica_admin SELECT count(*) > 0 FROM pg_stat_activity WHERE usename = 'heir' AND query ~ '^COMMIT|_millrace' => t

--! sql FINISH JOB j ;; DROP CATALOG dest
--! kill
--! start
--! sql SELECT Status FROM jobs() => FINISHED
--! sql DROP JOB j ;; SELECT count(*) FROM jobs() => 0
