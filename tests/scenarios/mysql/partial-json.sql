-- The log holds only the edits to a document. With a minimal image it lacks the old document too.
--! needs mysql
CREATE TABLE t (id int PRIMARY KEY, n int, a json, b json);
INSERT INTO t SELECT g, 0, JSON_OBJECT('k', 1, 'pad', REPEAT('x', 500)), JSON_OBJECT('list', JSON_ARRAY(1, 2, 3), 'o', JSON_OBJECT('a "b"', 'long value', 'é', 1.5), 'pad', REPEAT('y', 500)) FROM series.numbers WHERE g <= 3;
--! job
--! equal
SET binlog_row_value_options = 'PARTIAL_JSON';
UPDATE t SET n = 1, b = JSON_SET(b, '$.list[1]', 20, '$.o."a \\"b\\""', 'short');
UPDATE t SET a = JSON_REPLACE(a, '$.k', NULL), b = JSON_REMOVE(b, '$.list[0]', '$.o."é"') WHERE id < 3;
UPDATE t SET b = JSON_SET(b, '$.list[last]', TRUE, '$.list[9]', 4, '$.new', 2.50) WHERE id = 1;
--! equal
SET binlog_row_image = 'MINIMAL';
BEGIN; UPDATE t SET a = JSON_SET(a, '$.k', 7); UPDATE t SET a = JSON_REMOVE(a, '$.k'), b = JSON_SET(b, '$.list[0]', 8) WHERE id = 2; COMMIT;
UPDATE t SET id = 30, a = JSON_SET(a, '$.k', 9) WHERE id = 3;
--! equal
--! kill
UPDATE t SET b = JSON_REMOVE(b, '$.list[0]'); DELETE FROM t WHERE id = 1;
--! start
--! equal
