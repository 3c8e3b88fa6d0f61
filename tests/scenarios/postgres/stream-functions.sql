-- A job's SELECT gives what a query gives. SQLite alone would cast a time to the number of its year.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY, at timestamp);
INSERT INTO t VALUES (1, '2024-03-09 21:00:00'), (2, '2023-01-01 00:00:00');
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.days SELECT id, cast(at as date), '\\' || if(id = 1, 'one', 'more') AS n, date_add(at, INTERVAL 1 DAY) AS later FROM cdc_stream({stream}, 'table' = 't') WHERE extract(YEAR FROM at) = 2024
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT id, "cast(at as date)", n, later FROM days => 1\|2024-03-09\|\\one\|2024-03-10 21:00:00
--! fails CREATE JOB k ON STREAMING DO INSERT INTO replica.today SELECT cast('now' as date) FROM cdc_stream({stream}, 'table' = 't') => non-deterministic
