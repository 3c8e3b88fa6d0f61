-- A RESYNC that cannot help a table is still taken up, so FINISH does not wait for it.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY);
--! job
--! equal
--! sql CREATE TABLE replica.u (x int PRIMARY KEY)
CREATE TABLE u (id int PRIMARY KEY);
--! until SELECT State FROM job_tables() WHERE SourceTable = 'u' => SKIPPED
--! sql RESYNC JOB j TABLE u ;; FINISH JOB j
--! sql SELECT Status FROM jobs() => FINISHED
