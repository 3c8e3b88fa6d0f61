-- The source files a partly zero date elsewhere than its text would sort.
SET sql_mode = '';
CREATE TABLE by_day (id int, day date, PRIMARY KEY (id, day)) PARTITION BY RANGE (TO_DAYS(day)) (PARTITION old VALUES LESS THAN (TO_DAYS('2024-01-01')), PARTITION new VALUES LESS THAN MAXVALUE);
CREATE TABLE by_year (id int, day date, PRIMARY KEY (id, day)) PARTITION BY RANGE (YEAR(day)) (PARTITION old VALUES LESS THAN (2024), PARTITION new VALUES LESS THAN MAXVALUE);
INSERT INTO by_day VALUES (1, '2023-05-05'), (2, '2024-03-00'), (3, '2024-03-03');
INSERT INTO by_year VALUES (1, '2023-05-05'), (2, '2024-00-00'), (3, '2024-03-03');
--! job
--! equal
ALTER TABLE by_day DROP PARTITION old; ALTER TABLE by_year DROP PARTITION old;
--! equal
