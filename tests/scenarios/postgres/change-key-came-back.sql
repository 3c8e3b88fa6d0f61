-- While the key was away, two rows shared it. What only rebuilds a key costs no copy.
CREATE TABLE t (id int PRIMARY KEY, v text);
CREATE TABLE f (id int PRIMARY KEY, v text);
CREATE TABLE kept (id varchar(5) PRIMARY KEY);
ALTER TABLE f REPLICA IDENTITY FULL;
INSERT INTO t VALUES (1, 'a'); INSERT INTO f VALUES (1, 'a'); INSERT INTO kept VALUES ('a');
--! job
--! equal
--! kill
ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (id, v);
INSERT INTO t VALUES (1, 'b'); DELETE FROM t WHERE v = 'b';
ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (id);
ALTER TABLE f DROP CONSTRAINT f_pkey;
INSERT INTO f VALUES (1, 'b'); DELETE FROM f WHERE v = 'b';
ALTER TABLE f ADD PRIMARY KEY (id);
ALTER TABLE kept ALTER id TYPE varchar(9);
--! start
--! equal
REINDEX TABLE CONCURRENTLY kept;
--! equal
--! sql SELECT count(*) FROM job_tables() WHERE Note LIKE 'Copied again%' => 2
