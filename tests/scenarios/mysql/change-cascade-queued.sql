-- A child comes while its parent waits to be read again, and the read then brings another parent.
CREATE TABLE person (id int PRIMARY KEY);
CREATE TABLE remark (id int PRIMARY KEY, parent int, author int, v int, FOREIGN KEY (parent) REFERENCES remark (id) ON DELETE CASCADE, FOREIGN KEY (author) REFERENCES person (id) ON DELETE SET NULL);
INSERT INTO person VALUES (1), (2);
INSERT INTO remark VALUES (1, NULL, NULL, 0), (2, 1, 1, 0);
INSERT INTO remark WITH RECURSIVE n (i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < 900) SELECT i, NULL, 2, 0 FROM n;
--! job
--! equal
BEGIN;
DELETE FROM person WHERE id = 1;
UPDATE remark SET v = 1 WHERE id = 2;
INSERT INTO remark VALUES (3, 2, NULL, 0);
DELETE FROM person WHERE id = 2;
DELETE FROM remark WHERE id = 1;
INSERT INTO remark VALUES (2, NULL, NULL, 0);
COMMIT;
--! equal
