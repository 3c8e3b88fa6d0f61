-- A table with no key is read from the log alone: by a job that copies nothing, and by a query.
--! needs to-embedded
CREATE TABLE t (k int, v int, other int);
ALTER TABLE t REPLICA IDENTITY FULL;
CREATE PUBLICATION theirs FOR TABLE t;
SELECT pg_create_logical_replication_slot('kept', 'pgoutput');
INSERT INTO t VALUES (1, 1, 0), (2, 2, 0);
--! sql CREATE DATABASE replica ;; CREATE TABLE replica.keyed (k int PRIMARY KEY, v int)
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.keyed SELECT k, v FROM cdc_stream({stream}, 'table' = 't', 'offset' = 'latest')
--! sql WAIT FOR JOB j TIMEOUT 60
--! remember from SELECT pg_current_wal_lsn()
INSERT INTO t VALUES (1, 1, 5);
DELETE FROM t WHERE k = 1 AND other = 0;
UPDATE t SET v = v WHERE k = 2;
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT k, v FROM keyed ORDER BY k => 1\|1; 2\|2
--! sql SELECT k, other, __DORIS_DELETE_SIGN__ FROM cdc_stream({stream}, 'table' = 't', 'slot_name' = 'kept', 'publication_name' = 'theirs', 'offset' = '{"lsn":"{from}"}', 'include_delete_sign' = 'true') => 1\|5\|0; 1\|0\|1; 2\|0\|1; 2\|0\|0
