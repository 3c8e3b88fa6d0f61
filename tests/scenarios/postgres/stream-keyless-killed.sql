-- Equal rows are appended once each, though the read is killed and the source is written meanwhile.
--! needs to-embedded
CREATE TABLE t (k int);
ALTER TABLE t REPLICA IDENTITY FULL;
INSERT INTO t SELECT g % 5 FROM generate_series(1, 300) g;
--! sql CREATE DATABASE replica
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.feed SELECT k FROM cdc_stream({stream}, 'table' = 't', 'snapshot_max_rows_per_second' = '150')
--! repeat 1 INSERT INTO t VALUES (1)
--! kill
--! start
--! repeat 3 INSERT INTO t VALUES (1)
--! remember rows SELECT count(*) FROM t
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT count(*), sum(k <> 1) FROM feed => {rows}\|240
