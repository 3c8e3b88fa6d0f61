-- Nothing is copied, and what is written once the job runs arrives.
CREATE TABLE t (id int PRIMARY KEY, v int);
INSERT INTO t VALUES (1, 0), (2, 0), (3, 0);
--! refused 'offset={"lsn":"123"}' => offset
--! refused 'offset={"file":"binlog.000001","pos":"soon"}' => soon
--! refused 'offset={"gtids":"nonsense"}' => nonsense
--! job offset=latest
--! sql WAIT FOR JOB j TIMEOUT 60
INSERT INTO t VALUES (4, 0); UPDATE t SET v = 1 WHERE id = 2; DELETE FROM t WHERE id = 3;
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT id, v FROM t ORDER BY id => 2\|1; 4\|0
