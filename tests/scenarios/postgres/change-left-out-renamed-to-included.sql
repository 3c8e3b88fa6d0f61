-- A left-out column that takes an included name pauses the job, and can then be kept out.
CREATE TABLE t (id int PRIMARY KEY, addr text, ssn text);
INSERT INTO t VALUES (1, 'kept', 'secret');
--! job table.t.include_columns='id, addr*'
--! sql WAIT FOR JOB j
ALTER TABLE t RENAME ssn TO addr2;
--! fails WAIT FOR JOB j => renamed to one that is included: ssn to addr2
--! sql ALTER JOB j FROM POSTGRES ('table.t.exclude_columns' = 'addr2') TO DATABASE {target}
--! sql RESUME JOB j
--! sql WAIT FOR JOB j
--! replica SELECT * FROM t => 1\|kept
-- So does one that took it while the table was not followed, whatever the job saw as it started.
ALTER TABLE t ADD tax_id text;
--! sql ALTER JOB j PROPERTIES ('auto_resync_max_bytes' = '1 KB')
--! sql WAIT FOR JOB j
ALTER TABLE t ALTER addr TYPE int USING 0;
--! until SELECT State FROM job_tables() => NEEDS_RESYNC
ALTER TABLE t RENAME tax_id TO addr3;
--! kill
--! start
--! fails RESYNC JOB j TABLE t => renamed to one that is included: tax_id to addr3
