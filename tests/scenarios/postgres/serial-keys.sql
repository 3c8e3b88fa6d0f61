-- Runs of serial keys are appended without their keys. Gaps, negative keys, the largest key and
-- a table that once had higher keys must not shift any.
CREATE TABLE t (v text, id bigint PRIMARY KEY);
CREATE TABLE top (id bigint PRIMARY KEY, v int);
INSERT INTO t SELECT g, g FROM generate_series(-1500, 6000) g WHERE g NOT IN (0, 1250, 2000, 2001);
INSERT INTO top SELECT 9223372036854775807 - g, g FROM generate_series(0, 999) g;
--! job snapshot_split_size=1000
--! equal
DELETE FROM t WHERE id > 5000;
--! equal
INSERT INTO t SELECT g, g FROM generate_series(5001, 7000) g;
UPDATE t SET v = v || '!';
--! equal
