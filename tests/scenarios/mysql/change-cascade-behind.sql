-- A row that is read again is gone before the log says so. What hangs on it must go too: a reply
-- that the log brings later, and the lines of a bill that was read again for its own update.
--! also to-postgres
CREATE TABLE person (id int PRIMARY KEY);
CREATE TABLE remark (id int PRIMARY KEY, parent int, author int, FOREIGN KEY (parent) REFERENCES remark (id) ON DELETE CASCADE, FOREIGN KEY (author) REFERENCES person (id) ON DELETE SET NULL);
CREATE TABLE account (id int PRIMARY KEY, owner int, FOREIGN KEY (owner) REFERENCES person (id) ON DELETE SET NULL);
CREATE TABLE bill (id int PRIMARY KEY, account int, total int, FOREIGN KEY (account) REFERENCES account (id) ON DELETE CASCADE);
CREATE TABLE line (id int PRIMARY KEY, bill int, FOREIGN KEY (bill) REFERENCES bill (id) ON DELETE CASCADE);
INSERT INTO person VALUES (1), (2);
INSERT INTO remark VALUES (1, NULL, 1), (2, 1, 2), (4, NULL, 1);
INSERT INTO account VALUES (1, 1), (2, 2);
INSERT INTO bill VALUES (1, 1, 0), (2, 2, 0);
INSERT INTO line VALUES (1, 1), (2, 2);
--! job
--! equal
BEGIN;
DELETE FROM person WHERE id = 2;
INSERT INTO remark VALUES (3, 2, 1), (5, 4, 1);
DELETE FROM remark WHERE id = 1;
UPDATE bill SET total = 1;
DELETE FROM account WHERE id = 1;
COMMIT;
--! equal
