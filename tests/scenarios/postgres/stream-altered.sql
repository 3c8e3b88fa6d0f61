-- ALTER JOB changes the arguments of a cdc_stream, and refuses another SELECT.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY, n int);
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.t SELECT id, n FROM cdc_stream({stream}, 'table' = 't')
--! sql ALTER JOB j INSERT INTO replica.t SELECT id, n FROM cdc_stream({stream}, 'table' = 't', 'snapshot_split_size' = '77')
--! sql SHOW CREATE JOB j => (?s).*snapshot_split_size.*77.*
--! fails ALTER JOB j INSERT INTO replica.t SELECT id, -n FROM cdc_stream({stream}, 'table' = 't') => cannot change what a job inserts
INSERT INTO t VALUES (1, 2);
--! equal
