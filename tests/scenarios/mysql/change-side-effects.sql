-- Each ALTER does more to the old rows than it says, or less.
CREATE TABLE listed (id int PRIMARY KEY) PARTITION BY LIST (id) (PARTITION p VALUES IN (1, 2), PARTITION q VALUES IN (3));
CREATE TABLE computed (id int PRIMARY KEY, d datetime, g varchar(40) AS (concat(d)) STORED);
CREATE TABLE lax (id int PRIMARY KEY);
INSERT INTO listed VALUES (1), (2), (3);
INSERT INTO computed (id, d) VALUES (1, '2020-01-01');
INSERT INTO lax VALUES (1);
--! job
--! equal
ALTER TABLE listed REORGANIZE PARTITION p INTO (PARTITION p VALUES IN (1));
ALTER TABLE computed MODIFY d datetime(3);
SET sql_mode = '';
ALTER TABLE lax ADD c text DEFAULT '';
--! equal
