-- A stream stays with its renamed column while later columns take and leave its first name.
--! needs to-embedded
CREATE TABLE t (k int, v text);
ALTER TABLE t REPLICA IDENTITY FULL;
INSERT INTO t VALUES (1, 'a');
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.feed SELECT v FROM cdc_stream({stream}, 'table' = 't')
--! sql WAIT FOR JOB j TIMEOUT 60
ALTER TABLE t RENAME v TO w;
ALTER TABLE t ADD v text;
INSERT INTO t VALUES (2, 'b', 'other');
--! sql WAIT FOR JOB j TIMEOUT 60
ALTER TABLE t RENAME v TO u;
INSERT INTO t VALUES (3, 'c', 'other');
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT v FROM feed ORDER BY v => a; b; c
ALTER TABLE t RENAME u TO v;
INSERT INTO t VALUES (4, 'd', 'e');
--! sql WAIT FOR JOB j TIMEOUT 60
BEGIN;
ALTER TABLE t DROP v;
ALTER TABLE t RENAME w TO v;
ALTER TABLE t ADD c float DEFAULT random();
INSERT INTO t VALUES (5, 'e');
COMMIT;
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT v FROM feed ORDER BY v => a; b; c; d; e
