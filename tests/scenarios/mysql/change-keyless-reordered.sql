-- Rows of a table with no key are still found after its columns change places.
--! also to-postgres to-iceberg
CREATE TABLE t (a varchar(5), b varchar(5));
INSERT INTO t VALUES ('1', '2'), ('3', '4'), ('5', '6');
--! job
--! equal
ALTER TABLE t MODIFY b varchar(5) FIRST;
DELETE FROM t WHERE a = '1';
UPDATE t SET b = '40' WHERE a = '3';
--! equal
--! sql VERIFY JOB j => t\|OK\|.*
