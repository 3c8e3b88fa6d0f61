-- A limit is lifted in mid-copy, and a new password revives a job that was locked out.
CREATE TABLE t (id int PRIMARY KEY);
INSERT INTO t SELECT g FROM series.numbers WHERE g <= 1000;
--! job snapshot_split_size=10 snapshot_max_rows_per_second=10
--! until SELECT ChunksDone > 0 FROM job_tables() => 1
--! sql ALTER JOB j PROPERTIES ('max_interval' = '77') FROM MYSQL ('snapshot_max_rows_per_second' = '1000000') TO DATABASE {target}
--! equal
--! sql SELECT Properties ->> 'max_interval' FROM jobs() => 77
ALTER USER app@'127.0.0.1' IDENTIFIED BY 'second-Pw';
--! cut
INSERT INTO t VALUES (0);
--! until SELECT ErrorMsg ->> 'reason' FROM jobs() => SOURCE_DENIED
--! sql ALTER JOB j FROM MYSQL ('password' = 'second-Pw') TO DATABASE {target}
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT count(*) FROM t => 1001
--! sql SHOW CREATE JOB j => (?!.*second-Pw).*
