-- Keys that cannot be followed safely are refused.
CREATE TABLE p (id int NOT NULL, v text) PARTITION BY RANGE (id);
CREATE UNIQUE INDEX pu ON p (id);
ALTER TABLE p REPLICA IDENTITY USING INDEX pu;
CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10);
ALTER TABLE p1 REPLICA IDENTITY FULL;
CREATE COLLATION ci (provider=icu, locale='und-u-ks-level2', deterministic=false);
CREATE TABLE t (k text COLLATE ci NOT NULL, v int);
CREATE UNIQUE INDEX tu ON t (k COLLATE "C");
ALTER TABLE t REPLICA IDENTITY USING INDEX tu;
--! refused include_tables=p => no primary key
--! refused include_tables=t => collation
