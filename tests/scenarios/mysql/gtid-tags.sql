-- Each tag counts on its own, in an offset, in the log and after a restart.
--! needs mysql 8.4
--! options --gtid-mode=ON --enforce-gtid-consistency=ON
CREATE TABLE t (id int PRIMARY KEY);
SET gtid_next = 'AUTOMATIC:blue'; INSERT INTO t VALUES (1);
--! remember tagged SELECT @@gtid_executed
INSERT INTO t VALUES (2);
SET gtid_next = 'AUTOMATIC:green_2'; INSERT INTO t VALUES (3);
--! job 'offset={"gtids":"{tagged}"}'
--! sql WAIT FOR JOB j TIMEOUT 60
--! kill
INSERT INTO t VALUES (4); FLUSH LOCAL BINARY LOGS;
SET gtid_next = 'AUTOMATIC'; INSERT INTO t VALUES (5);
--! start
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT id FROM t ORDER BY id => 2; 3; 4; 5
--! until SELECT CurrentOffset ->> 'gtids' FROM jobs() => .*:1-2:blue:1-2:green_2:1-2
