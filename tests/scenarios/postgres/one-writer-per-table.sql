-- Two jobs may read one table, but never write one.
--! also to-postgres to-iceberg
CREATE TABLE t (id int PRIMARY KEY);
--! sql CREATE JOB earlier ON STREAMING FROM POSTGRES ({login}) TO DATABASE {target} ;; WAIT FOR JOB earlier TIMEOUT 60
--! refused TO existing_tables=merge => earlier
--! job table.t.target_table=twin
INSERT INTO t VALUES (1);
--! sql WAIT FOR JOB earlier TIMEOUT 60
--! equal t t=twin
