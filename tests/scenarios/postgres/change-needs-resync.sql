-- A table too large to be copied again unasked keeps its old rows, while the others go on.
CREATE TABLE big (id int PRIMARY KEY, n int);
CREATE TABLE other (id int PRIMARY KEY);
INSERT INTO big SELECT g, g FROM generate_series(1, 1000) g;
ANALYZE big;
--! sql CREATE JOB j PROPERTIES ('auto_resync_max_bytes' = '1 KB') ON STREAMING FROM POSTGRES ({login}) TO DATABASE {target}
--! equal
ALTER TABLE big ALTER n TYPE text USING 'n' || n;
DELETE FROM big WHERE id > 10; INSERT INTO other VALUES (1);
--! until SELECT State, Note FROM job_tables() WHERE SourceTable = 'big' => NEEDS_RESYNC\|.*RESYNC JOB.*
--! fails WAIT FOR JOB j TIMEOUT 60 => big
--! sql SELECT Status, Health FROM jobs() => RUNNING\|NEEDS_ACTION
--! until SELECT id FROM {target}.other => 1
--! replica SELECT count(*) FROM big => 1000
--! sql RESYNC JOB j TABLE big
--! equal
--! sql SELECT Health FROM jobs() => OK
