-- A column is renamed in place, then with a new copy, then to the name of one that is dropped.
-- Only the row that is new by then is added.
--! needs to-embedded
CREATE TABLE t (k int, v text, z text);
ALTER TABLE t REPLICA IDENTITY FULL;
INSERT INTO t VALUES (1, 'a', 'e'), (2, 'b', 'e');
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.feed SELECT v FROM cdc_stream({stream}, 'table' = 't')
--! sql WAIT FOR JOB j TIMEOUT 60
ALTER TABLE t RENAME v TO w;
INSERT INTO t VALUES (3, 'c', 'e');
--! sql WAIT FOR JOB j TIMEOUT 60
BEGIN;
ALTER TABLE t RENAME w TO x;
ALTER TABLE t ADD c float DEFAULT random();
INSERT INTO t VALUES (4, 'd', 'e');
COMMIT;
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT v FROM feed ORDER BY v => a; b; c; d
BEGIN;
ALTER TABLE t DROP z;
ALTER TABLE t RENAME x TO z;
ALTER TABLE t ADD d float DEFAULT random();
INSERT INTO t VALUES (5, 'e');
COMMIT;
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT v FROM feed ORDER BY v => a; b; c; d; e
