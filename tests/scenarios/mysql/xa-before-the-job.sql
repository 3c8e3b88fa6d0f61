-- The rows were logged before the job's start, and become visible only after its copy. The job
-- cannot know them, so it stops.
CREATE TABLE t (id int PRIMARY KEY, v int);
INSERT INTO t VALUES (1, 0), (2, 0);
XA START 'old'; UPDATE t SET v = 1 WHERE id = 1; DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (3, 0); XA END 'old'; XA PREPARE 'old';
--! job
--! equal
XA COMMIT 'old';
--! fails WAIT FOR JOB j TIMEOUT 60 => XA transaction
--! sql SELECT Status, Health FROM jobs() => PAUSED\|NEEDS_ACTION
--! replica SELECT id, v FROM t ORDER BY id => 1\|0; 2\|0
