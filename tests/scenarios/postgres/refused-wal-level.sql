-- The source logs too little.
CREATE TABLE t (id int PRIMARY KEY);
--! admin ALTER SYSTEM SET wal_level = replica
--! stop_source
--! start_source
--! refused => wal_level.*logical
