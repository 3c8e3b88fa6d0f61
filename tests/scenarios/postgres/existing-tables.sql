-- A table with rows is refused, merged into or emptied; an empty one is used.
--! also to-postgres to-iceberg
CREATE TABLE t (id int PRIMARY KEY, v text);
--! job
--! sql WAIT FOR JOB j TIMEOUT 60 ;; DROP JOB j
INSERT INTO t VALUES (1, 'old'), (2, 'old');
--! job
--! equal
--! sql DROP JOB j
DELETE FROM t WHERE id = 1; UPDATE t SET v = 'new';
--! refused => existing_tables
--! job TO existing_tables=merge
--! sql WAIT FOR JOB j TIMEOUT 60 ;; DROP JOB j
--! replica SELECT id, v FROM t ORDER BY id => 1\|old; 2\|new
--! job TO existing_tables=replace
--! equal
