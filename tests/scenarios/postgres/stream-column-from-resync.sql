-- A column that RESYNC brought is older than one that takes its name afterwards.
--! needs to-embedded
CREATE TABLE t (k int PRIMARY KEY, v text);
INSERT INTO t VALUES (1, 'a');
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.feed SELECT v FROM cdc_stream({stream}, 'table' = 't')
--! sql WAIT FOR JOB j TIMEOUT 60
--! sql PAUSE JOB j
ALTER TABLE t DROP v, ADD v text DEFAULT 'a';
--! sql RESYNC JOB j TABLE t
--! sql WAIT FOR JOB j TIMEOUT 60
BEGIN;
ALTER TABLE t RENAME v TO w;
ALTER TABLE t ADD v text;
COMMIT;
INSERT INTO t VALUES (2, 'b', 'other');
--! sql WAIT FOR JOB j TIMEOUT 60
ALTER TABLE t RENAME v TO u;
INSERT INTO t VALUES (3, 'c', 'other');
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT v FROM feed ORDER BY v => a; b; c
