-- A bound found by arithmetic need not be a value of the key's domain.
CREATE DOMAIN even AS int CHECK (VALUE % 2 = 0);
CREATE TABLE t (id even PRIMARY KEY);
INSERT INTO t SELECT 2*g FROM generate_series(1,3000) g;
ANALYZE t;
--! job snapshot_split_size=100
--! equal
