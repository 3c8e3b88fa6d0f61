-- Wildcards, spaces and exclusions. Only the chosen tables are published.
CREATE TABLE log_a (id int PRIMARY KEY);
CREATE TABLE log_old (id int PRIMARY KEY);
CREATE TABLE logxa (id int PRIMARY KEY);
CREATE TABLE users (id int PRIMARY KEY);
CREATE VIEW log_view AS SELECT 1 AS id;
--! job 'include_tables=log_* , public.users' exclude_tables=*_old
--! equal log_a users
--! sql SHOW TABLES FROM {target} => log_a; users
--! source SELECT tablename FROM pg_publication_tables ORDER BY 1 => log_a; users
