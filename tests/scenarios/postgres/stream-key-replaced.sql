-- A new key takes the name of the old one, which stays under another. No row becomes new by that.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY, v text);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.feed SELECT v FROM cdc_stream({stream}, 'table' = 't')
--! sql WAIT FOR JOB j TIMEOUT 60
ALTER TABLE t RENAME id TO old_id;
INSERT INTO t VALUES (3, 'c');
--! sql WAIT FOR JOB j TIMEOUT 60
ALTER TABLE t DROP CONSTRAINT t_pkey, ADD id uuid DEFAULT gen_random_uuid() PRIMARY KEY;
INSERT INTO t VALUES (4, 'd');
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT v FROM feed ORDER BY v => a; b; c; d
