-- A parent that is fetched for ON UPDATE CASCADE takes the place of one that had a child.
CREATE TABLE person (id int PRIMARY KEY);
CREATE TABLE remark (id int PRIMARY KEY, parent int, author int, FOREIGN KEY (parent) REFERENCES remark (id) ON DELETE CASCADE, FOREIGN KEY (author) REFERENCES person (id) ON DELETE SET NULL ON UPDATE CASCADE);
INSERT INTO person VALUES (1), (2);
INSERT INTO remark VALUES (1, NULL, NULL), (2, 1, NULL), (3, 2, NULL);
INSERT INTO remark WITH RECURSIVE n (i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < 900) SELECT i, NULL, 2 FROM n;
--! job
--! equal
BEGIN;
UPDATE person SET id = 5 WHERE id = 1;
DELETE FROM person WHERE id = 2;
DELETE FROM remark WHERE id = 1;
INSERT INTO remark VALUES (2, NULL, 5);
COMMIT;
--! equal
