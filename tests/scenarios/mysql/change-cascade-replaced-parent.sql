-- Row 2 is read again, and by then is a new row under another parent. The child of the old row 2,
-- which the log brings later, must still go. So many rows are read again that it happens at once.
CREATE TABLE person (id int PRIMARY KEY);
CREATE TABLE remark (id int PRIMARY KEY, parent int, author int, FOREIGN KEY (parent) REFERENCES remark (id) ON DELETE CASCADE, FOREIGN KEY (author) REFERENCES person (id) ON DELETE SET NULL);
INSERT INTO person VALUES (1);
INSERT INTO remark VALUES (1, NULL, NULL), (2, 1, 1);
INSERT INTO remark WITH RECURSIVE n (i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < 900) SELECT i, NULL, 1 FROM n;
--! job
--! equal
BEGIN;
DELETE FROM person;
INSERT INTO remark VALUES (3, 2, NULL);
DELETE FROM remark WHERE id = 1;
INSERT INTO remark VALUES (2, NULL, NULL);
COMMIT;
--! equal
