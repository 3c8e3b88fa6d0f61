-- A job that is not going to be complete cannot be finished, and loses nothing by the attempt.
CREATE TABLE big (id int PRIMARY KEY, n int);
INSERT INTO big SELECT g, g FROM generate_series(1, 1000) g;
ANALYZE big;
--! fails FINISH JOB j => no job named j
--! sql CREATE JOB j PROPERTIES ('auto_resync_max_bytes' = '1 KB') ON STREAMING FROM POSTGRES ({login}) TO DATABASE {target}
--! equal
--! sql PAUSE JOB j
--! fails FINISH JOB j => RESUME JOB j
--! sql RESUME JOB j
ALTER TABLE big ALTER n TYPE text USING 'n' || n;
--! fails FINISH JOB j => big.*NEEDS_RESYNC.*RESYNC JOB
--! sql RESYNC JOB j TABLE big ;; FINISH JOB j
--! equal
