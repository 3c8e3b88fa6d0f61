-- Without a key, each insert and each update appends one row, through a kill too.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY, v int);
INSERT INTO t VALUES (1, 1);
--! sql CREATE DATABASE replica ;; CREATE TABLE replica.feed (id int, v int)
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.feed SELECT id, v FROM cdc_stream({stream}, 'table' = 't')
--! sql WAIT FOR JOB j TIMEOUT 60
BEGIN; UPDATE t SET v = 2; UPDATE t SET v = 3; COMMIT;
--! kill
UPDATE t SET v = 4; DELETE FROM t; INSERT INTO t VALUES (2, 5);
--! start
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT id, v FROM feed ORDER BY v => 1\|1; 1\|2; 1\|3; 1\|4; 2\|5
