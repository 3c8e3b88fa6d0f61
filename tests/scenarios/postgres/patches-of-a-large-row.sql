-- Each small update of a large row must not cost memory of the row's size.
--! also to-postgres to-iceberg
CREATE TABLE t (id int PRIMARY KEY, n int, big text);
ALTER TABLE t ALTER big SET STORAGE EXTERNAL;
--! job
--! equal
DO $$ BEGIN INSERT INTO t VALUES (1,0,repeat('x',500000)); FOR i IN 1..1000 LOOP UPDATE t SET n=i; END LOOP; END $$;
--! equal
--! memory 256
