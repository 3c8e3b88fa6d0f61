-- A refused ALTER names its cause, and keeps none of its keys, not even the good ones.
CREATE TABLE t (id int PRIMARY KEY, v int);
--! job include_tables=t
--! equal
--! fails ALTER JOB nobody PROPERTIES ('max_interval' = '5') => nobody
--! fails ALTER JOB j FROM POSTGRES ('include_tables' = 't, absent', 'snapshot_split_size' = '7777') TO DATABASE {target} => absent
--! fails ALTER JOB j FROM POSTGRES ('password' = 'wrong') TO DATABASE {target} => (?i)password
--! fails ALTER JOB j FROM POSTGRES ('table.t.exclude_columns' = 'id') TO DATABASE {target} => key
--! fails ALTER JOB j FROM POSTGRES ('snapshot_split_sise' = '5') TO DATABASE {target} => snapshot_split_size
--! fails ALTER JOB j FROM POSTGRES ('database' = 'elsewhere') TO DATABASE {target} => database
--! fails ALTER JOB j FROM POSTGRES ('slot_name' = 'elsewhere') TO DATABASE {target} => slot
--! fails ALTER JOB j FROM MYSQL TO DATABASE {target} => (?i)mysql|postgres
--! fails ALTER JOB j FROM POSTGRES TO DATABASE elsewhere => (?i)target|destination
--! fails ALTER JOB j PROPERTIES ('offset' = 'soon') => offset
--! sql SHOW CREATE JOB j => (?!.*(absent|7777|exclude_columns|elsewhere|soon)).*
--! kill
INSERT INTO t VALUES (1, 1);
--! start
--! equal
