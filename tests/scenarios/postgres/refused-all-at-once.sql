-- One refusal lists what is wrong with the properties, the source's tables and the target.
CREATE TABLE t (id int PRIMARY KEY);
CREATE TABLE no_key (a int);
--! refused snapshot_split_size=0 TO existing_tables=keep => (?=.*snapshot_split_size)(?=.*existing_tables)(?=.*no_key)
--! fails CREATE JOB j PROPERTIES ('max_interval' = '0') ON STREAMING FROM POSTGRES ({login}) TO DATABASE absent.d => (?=.*max_interval)(?=.*no catalog named absent)(?=.*no_key)
--! refused password=wrong snapshot_split_size=0 => (?i)(?=.*password)(?=.*snapshot_split_size)
-- A misspelt key may have been meant to protect the login, so the source is not asked.
--! refused ssl_mod=require => ^(?!.*no_key).*ssl_mod
--! sql CREATE JOB earlier ON STREAMING FROM POSTGRES ({login}, 'include_tables' = 't') TO DATABASE {target} ;; WAIT FOR JOB earlier TIMEOUT 60
--! fails CREATE JOB j ON STREAMING FROM POSTGRES ({login}, 'snapshot_split_size' = '0') TO DATABASE {target} => (?=.*snapshot_split_size)(?=.*no_key)(?=.*earlier)
