-- Nothing is copied; what comes after is followed.
CREATE TABLE t (id int PRIMARY KEY, v text);
INSERT INTO t VALUES (1, 'before'), (2, 'before'), (3, 'before');
--! job offset=latest
--! sql WAIT FOR JOB j TIMEOUT 60
INSERT INTO t VALUES (4, 'new');
UPDATE t SET v = 'changed' WHERE id = 2;
DELETE FROM t WHERE id = 3;
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT id, v FROM t ORDER BY id => 2\|changed; 4\|new
