-- 600 MB in one table, then in one transaction.
CREATE TABLE wide (id int PRIMARY KEY, body text);
INSERT INTO wide SELECT g, repeat(md5(g::text), 1000) FROM generate_series(1, 19000) g;
--! job
--! sql WAIT FOR JOB j TIMEOUT 120
UPDATE wide SET body = upper(body);
--! sql WAIT FOR JOB j TIMEOUT 120
--! replica SELECT count(*) FROM wide WHERE body = upper(body) => 19000
--! memory 256
