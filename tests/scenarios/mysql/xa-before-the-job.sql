-- The rows were logged before the job's start, and become visible only after its copy.
CREATE TABLE t (id int PRIMARY KEY, v int);
INSERT INTO t VALUES (1, 0), (2, 0);
XA START 'old'; UPDATE t SET v = 1 WHERE id = 1; DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (3, 0); XA END 'old'; XA PREPARE 'old';
--! job
--! equal
XA COMMIT 'old';
--! equal
--! replica SELECT id, v FROM t ORDER BY id => 1\|1; 3\|0
