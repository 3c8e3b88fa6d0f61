-- Stored as text, an impossible date can be in any destination.
--! also to-postgres to-iceberg
SET sql_mode = 'ALLOW_INVALID_DATES';
CREATE TABLE t (id int PRIMARY KEY, n int, d date);
INSERT INTO t VALUES (1, 1, '2024-02-31');
--! job table.t.text_columns=d
--! equal
SET sql_mode = 'NO_ZERO_DATE';
ALTER TABLE t MODIFY n bigint;
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT d FROM t => 0000-00-00
