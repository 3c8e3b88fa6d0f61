-- A rebuild under a lax sql_mode zeroes a day that its month lacks, with no word in the log.
--! needs to-embedded
SET sql_mode = 'ALLOW_INVALID_DATES';
CREATE TABLE days (id int PRIMARY KEY, n int, d date);
CREATE TABLE moments (id int PRIMARY KEY, d datetime);
CREATE TABLE sound (id int PRIMARY KEY, n int, d date);
INSERT INTO days VALUES (1, 1, '2024-02-31');
INSERT INTO moments VALUES (1, '2024-02-31');
INSERT INTO sound VALUES (1, 1, '2024-02-29'), (2, 2, '0000-00-00');
--! job
--! equal
SET sql_mode = 'NO_ZERO_DATE';
ALTER TABLE days MODIFY n bigint;
SET sql_mode = '';
ALTER TABLE moments MODIFY d datetime(3);
ALTER TABLE sound MODIFY n bigint;
--! equal
--! sql SELECT SourceTable FROM job_tables() WHERE Note LIKE 'Copied again%' ORDER BY 1 => days; moments
