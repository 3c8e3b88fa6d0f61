-- A column is renamed together with a change that costs a new copy. No row becomes new by that.
--! needs to-embedded
CREATE TABLE t (k int, v text);
ALTER TABLE t REPLICA IDENTITY FULL;
INSERT INTO t VALUES (1, 'a'), (2, 'b');
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.feed SELECT v FROM cdc_stream({stream}, 'table' = 't')
--! sql WAIT FOR JOB j TIMEOUT 60
BEGIN;
ALTER TABLE t RENAME v TO w;
ALTER TABLE t ADD c float DEFAULT random();
COMMIT;
INSERT INTO t VALUES (3, 'c');
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT v FROM feed ORDER BY v => a; b; c
