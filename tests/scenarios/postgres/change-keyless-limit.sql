-- A large table with no key is refused at CREATE, and skipped if it comes later.
CREATE TABLE t (id int PRIMARY KEY);
CREATE TABLE heap (a int);
ALTER TABLE heap REPLICA IDENTITY FULL;
INSERT INTO heap SELECT g FROM generate_series(1, 1000) g;
ANALYZE heap;
--! fails CREATE JOB j PROPERTIES ('keyless_max_bytes' = '1 KB') ON STREAMING FROM POSTGRES ({login}) TO DATABASE {target} => heap.*keyless_max_bytes
--! sql CREATE JOB j PROPERTIES ('keyless_max_bytes' = '1 KB') ON STREAMING FROM POSTGRES ({login}, 'exclude_tables' = 'heap') TO DATABASE {target}
--! equal t
ALTER TABLE heap RENAME TO pile;
--! equal t
--! sql SELECT State, Note FROM job_tables() WHERE SourceTable = 'pile' => SKIPPED\|.*keyless_max_bytes.*
--! sql ALTER JOB j PROPERTIES ('keyless_max_bytes' = '1 GB')
--! equal
