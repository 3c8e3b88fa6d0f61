-- Cascades run through three levels, move keys and set NULL. The planted value shows that the
-- last table is never copied again.
CREATE TABLE region (id int PRIMARY KEY);
CREATE TABLE store (region int, n int, PRIMARY KEY (region, n), FOREIGN KEY (region) REFERENCES region (id) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE sale (id int PRIMARY KEY, region int, n int, mark int, FOREIGN KEY (region, n) REFERENCES store (region, n) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE clerk (id int PRIMARY KEY, region int, FOREIGN KEY (region) REFERENCES region (id) ON DELETE SET NULL ON UPDATE SET NULL);
CREATE TABLE tree (id int PRIMARY KEY, parent int, FOREIGN KEY (parent) REFERENCES tree (id) ON DELETE CASCADE);
INSERT INTO region VALUES (1), (2), (3);
INSERT INTO store VALUES (1, 1), (1, 2), (2, 1), (3, 1);
INSERT INTO sale VALUES (1, 1, 1, 0), (2, 1, 2, 0), (3, 2, 1, 0), (4, 3, 1, 0);
INSERT INTO clerk VALUES (1, 1), (2, 2), (3, 3);
INSERT INTO tree VALUES (1, NULL), (2, 1), (3, 2), (4, 3), (5, NULL);
--! job
--! equal
--! replica UPDATE sale SET mark = -1 WHERE id = 4
DELETE FROM region WHERE id = 1; DELETE FROM tree WHERE id = 1;
--! equal region store clerk tree
--! kill
UPDATE region SET id = 20 WHERE id = 2; UPDATE region SET id = 21 WHERE id = 20;
--! start
--! equal region store clerk tree
--! replica SELECT id, region, mark FROM sale ORDER BY id => 3\|21\|0; 4\|3\|-1
