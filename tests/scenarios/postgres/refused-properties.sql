-- Wrong properties are named, several at a time.
CREATE TABLE t (id int PRIMARY KEY, v text);
--! refused ssl_mode=maybe snapshot_parallelism=many => (?=.*ssl_mode)(?=.*snapshot_parallelism)
--! refused table.t.exclude_columns=id => (?=.*\bid\b)(?=.*key)
--! refused table.absent.target_table=x => absent
--! refused TO existing_table=merge => existing_tables
--! job
--! fails CREATE JOB j ON STREAMING FROM POSTGRES ({login}) TO DATABASE other => exists
--! sql CREATE JOB IF NOT EXISTS j ON STREAMING FROM POSTGRES ({login}) TO DATABASE other
--! sql SELECT count(*) FROM jobs() => 1
