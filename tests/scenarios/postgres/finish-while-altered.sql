-- A FINISH that is waiting also waits for the tables that an ALTER adds.
CREATE TABLE big (id int PRIMARY KEY);
CREATE TABLE meant (id int PRIMARY KEY);
INSERT INTO big SELECT generate_series(1, 1000);
INSERT INTO meant VALUES (1);
--! job include_tables=big snapshot_max_rows_per_second=10
--! until SELECT State FROM job_tables() => COPYING
--! sql_in_background FINISH JOB j
--! sleep 2
--! sql ALTER JOB j FROM POSTGRES ('include_tables' = 'meant') TO DATABASE {target}
--! until SELECT Status FROM jobs() => FINISHED
--! equal meant
