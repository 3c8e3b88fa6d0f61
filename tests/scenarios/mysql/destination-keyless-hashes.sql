-- The rows of a table with no key are still found once they print differently.
--! needs to-postgres
CREATE TABLE t (a int, b varchar(9));
INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd');
--! job
--! equal
ALTER TABLE t MODIFY b varchar(9) FIRST;
DELETE FROM t WHERE a = 1;
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT string_agg(a::text, '' ORDER BY a) FROM t => 234
--! replica ALTER TABLE t ALTER b TYPE bytea USING convert_to(b, 'UTF8')
DELETE FROM t WHERE a = 2;
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT string_agg(a::text, '' ORDER BY a) FROM t => 34
--! sql VERIFY JOB j => t\|OK\|2\|.*
--! replica SELECT count(*) FROM pg_indexes WHERE tablename = 't' => 1
