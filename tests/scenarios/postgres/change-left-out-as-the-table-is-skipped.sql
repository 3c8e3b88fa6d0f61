-- A column that is left out by a name the job has yet to see is erased when its table is set aside.
CREATE TABLE bag (card text, n int);
ALTER TABLE bag REPLICA IDENTITY FULL;
CREATE TABLE other (id int PRIMARY KEY);
INSERT INTO bag VALUES ('secret', 1);
--! sql CREATE JOB j ON STREAMING FROM POSTGRES ({login}) TO DATABASE {target}
--! equal
--! sql PAUSE JOB j
ALTER TABLE bag RENAME card TO pan;
--! sql ALTER JOB j FROM POSTGRES ('table.bag.exclude_columns' = 'pan') TO DATABASE {target}
ALTER TABLE bag REPLICA IDENTITY NOTHING;
--! sql RESUME JOB j
--! until SELECT State FROM job_tables() ORDER BY SourceTable => SKIPPED; LIVE
--! replica SELECT * FROM bag => 1(\|NULL)?
