-- A stream stays with its renamed column when a later one, placed before it, takes its first name
-- and is renamed too.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY, v text);
INSERT INTO t VALUES (1, 'a');
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.feed SELECT v FROM cdc_stream({stream}, 'table' = 't')
--! sql WAIT FOR JOB j TIMEOUT 60
ALTER TABLE t RENAME COLUMN v TO w;
ALTER TABLE t ADD v text FIRST;
INSERT INTO t VALUES ('other', 2, 'b');
ALTER TABLE t RENAME COLUMN v TO u;
INSERT INTO t VALUES ('other', 3, 'c');
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT v FROM feed ORDER BY v => a; b; c
--! sql RESYNC JOB j TABLE t
INSERT INTO t VALUES ('other', 4, 'd');
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT v FROM feed ORDER BY v => a; b; c; d
