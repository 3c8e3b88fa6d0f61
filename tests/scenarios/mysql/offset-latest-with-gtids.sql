-- The position names a file from the first, and its GTIDs keep that file's older rows out.
--! options --loose-gtid-mode=ON --loose-enforce-gtid-consistency=ON
CREATE TABLE t (id int PRIMARY KEY);
INSERT INTO t VALUES (1);
--! job offset=latest
--! sql WAIT FOR JOB j TIMEOUT 60
--! sql SELECT CurrentOffset ->> 'file' FROM jobs() => .+\.\d+
--! kill
INSERT INTO t VALUES (2);
--! start
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT id FROM t => 2
