-- A large table with no key is refused at CREATE, and skipped if it comes later.
CREATE TABLE t (id int PRIMARY KEY);
CREATE TABLE heap (a int);
INSERT INTO heap SELECT g FROM series.numbers WHERE g <= 1000;
ANALYZE TABLE heap;
--! fails CREATE JOB j PROPERTIES ('keyless_max_bytes' = '1 KB') ON STREAMING FROM MYSQL ({login}) TO DATABASE {target} => heap.*keyless_max_bytes
--! sql CREATE JOB j PROPERTIES ('keyless_max_bytes' = '1 KB') ON STREAMING FROM MYSQL ({login}, 'exclude_tables' = 'heap') TO DATABASE {target}
--! equal t
ALTER TABLE heap RENAME TO pile;
--! equal t
--! sql SELECT State, Note FROM job_tables() WHERE SourceTable = 'pile' => SKIPPED\|.*keyless_max_bytes.*
--! sql ALTER JOB j PROPERTIES ('keyless_max_bytes' = '1 GB')
--! equal
