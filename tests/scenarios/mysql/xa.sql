-- A prepared transaction arrives when it commits, even after a restart on either side.
CREATE TABLE t (id int PRIMARY KEY, v int);
--! job
--! equal
XA START 'short'; INSERT INTO t VALUES (1, 0); XA END 'short'; XA COMMIT 'short' ONE PHASE;
XA START 'no'; INSERT INTO t VALUES (2, 0); XA END 'no'; XA PREPARE 'no'; XA ROLLBACK 'no';
XA START x'00ff27', 'branch', 9; INSERT INTO t VALUES (3, 0); XA END x'00ff27', 'branch', 9; XA PREPARE x'00ff27', 'branch', 9;
--! connection 2
XA START 'late'; UPDATE t SET v = 1 WHERE id = 1; XA END 'late'; XA PREPARE 'late';
--! connection 3
XA START 'no'; INSERT INTO t VALUES (2, 1); XA END 'no'; XA PREPARE 'no';
--! admin FLUSH BINARY LOGS; INSERT INTO t VALUES (4, 0)
--! equal
--! replica SELECT id, v FROM t ORDER BY id => 1\|0; 4\|0
--! kill
--! start
--! connection 1
XA COMMIT x'00ff27', 'branch', 9;
--! equal
--! stop_source
--! start_source
XA COMMIT 'late'; XA ROLLBACK 'no';
--! equal
--! replica SELECT id, v FROM t ORDER BY id => 1\|1; 3\|0; 4\|0
