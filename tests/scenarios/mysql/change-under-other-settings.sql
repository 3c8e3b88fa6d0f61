-- An ALTER stores values under its session's time zone, sql_mode and character set.
SET sql_mode = '', time_zone = '+09:00';
CREATE TABLE zoned (id int PRIMARY KEY, n int, ts timestamp NULL, d date AS (date(ts)) STORED);
CREATE TABLE dated (id int PRIMARY KEY, n int, d date);
CREATE TABLE filled (id int PRIMARY KEY) CHARSET utf8mb4;
INSERT INTO zoned (id, ts) VALUES (1, '2024-01-02 01:00:00');
INSERT INTO dated VALUES (1, 1, '2024-03-00');
INSERT INTO filled VALUES (1);
--! job
--! equal
SET time_zone = '+00:00';
ALTER TABLE zoned MODIFY n bigint;
--! equal zoned
SET sql_mode = 'NO_ZERO_IN_DATE';
ALTER TABLE dated MODIFY n bigint;
--! equal dated
SET character_set_connection = latin1;
ALTER TABLE filled ADD c varchar(5) DEFAULT 'я';
SET NAMES utf8mb4;
--! equal
