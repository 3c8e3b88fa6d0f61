-- Of three ids, one is the source's. Two jobs share out the others, and a third finds none.
CREATE TABLE t (id int PRIMARY KEY);
--! remember ids SELECT CONCAT(@@server_id - 1, '-', @@server_id + 1)
--! job server_id={ids}
--! equal
--! sql CREATE JOB k ON STREAMING FROM MYSQL ({login}, 'server_id' = '{ids}') TO DATABASE other ;; WAIT FOR JOB k TIMEOUT 60
--! fails CREATE JOB l ON STREAMING FROM MYSQL ({login}, 'server_id' = '{ids}') TO DATABASE third => every server_id from
--! kill
--! start
INSERT INTO t VALUES (1);
--! sql WAIT FOR JOB k TIMEOUT 60
--! equal
--! sql SELECT Name, Health FROM jobs() ORDER BY Name => j\|OK; k\|OK
