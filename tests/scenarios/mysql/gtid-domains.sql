-- MariaDB counts each domain on its own, and a new one may start at any time.
--! needs mariadb
CREATE TABLE t (id int PRIMARY KEY);
SET gtid_domain_id = 7; INSERT INTO t VALUES (1);
--! remember both SELECT @@gtid_binlog_pos
INSERT INTO t VALUES (2);
SET gtid_domain_id = 0; INSERT INTO t VALUES (3);
--! job 'offset={"gtids":"{both}"}'
--! sql WAIT FOR JOB j TIMEOUT 60
--! kill
FLUSH LOCAL BINARY LOGS;
SET gtid_domain_id = 3, gtid_seq_no = 500; INSERT INTO t VALUES (4);
--! start
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT id FROM t ORDER BY id => 2; 3; 4
--! remember last SELECT @@gtid_binlog_pos
--! until SELECT CurrentOffset ->> 'gtids' FROM jobs() => {last}
