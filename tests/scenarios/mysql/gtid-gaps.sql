-- The offset lacks 2, which the source has, and 4 to 6, which it has not. 5 comes late.
--! needs mysql
--! options --gtid-mode=ON --enforce-gtid-consistency=ON
CREATE TABLE t (id int PRIMARY KEY);
--! remember own SELECT @@gtid_executed
--! remember other SELECT 'aaaaaaaa-0000-0000-0000-000000000001'
SET gtid_next = '{other}:1'; INSERT INTO t VALUES (1);
SET gtid_next = '{other}:2'; INSERT INTO t VALUES (2);
SET gtid_next = '{other}:3'; INSERT INTO t VALUES (3);
SET gtid_next = '{other}:7'; INSERT INTO t VALUES (7);
--! job 'offset={"gtids":"{own},{other}:1:3"}'
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT id FROM t ORDER BY id => 2; 7
--! kill
SET gtid_next = '{other}:5'; INSERT INTO t VALUES (5);
--! start
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT id FROM t ORDER BY id => 2; 5; 7
--! until SELECT CurrentOffset ->> 'gtids' FROM jobs() => .*{other}:1-3:5:7.*
