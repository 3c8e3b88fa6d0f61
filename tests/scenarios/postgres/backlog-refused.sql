-- A source that will not gather a backlog streams it.
CREATE TABLE t (id int PRIMARY KEY, body text);
--! admin ALTER ROLE app SET temp_file_limit = '1MB'
--! job
--! equal
--! sql PAUSE JOB j
INSERT INTO t SELECT g, repeat('x', 200) FROM generate_series(1, 50000) g;
--! sql RESUME JOB j
--! equal
--! admin ALTER ROLE app RESET temp_file_limit
--! admin REVOKE EXECUTE ON FUNCTION pg_logical_slot_peek_binary_changes FROM PUBLIC
--! sql PAUSE JOB j
UPDATE t SET body = upper(body);
--! sql RESUME JOB j
--! equal
--! sql SELECT Health, ErrorMsg FROM jobs() => OK\|(NULL)?
