-- The parent is not copied, and its text key is spelt differently in the child.
CREATE TABLE parent (code varchar(9) PRIMARY KEY);
CREATE TABLE child (id int PRIMARY KEY, code varchar(9), FOREIGN KEY (code) REFERENCES parent (code) ON DELETE CASCADE ON UPDATE CASCADE);
INSERT INTO parent VALUES ('a'), ('b'), ('c');
INSERT INTO child VALUES (1, 'a'), (2, 'A'), (3, 'B'), (4, 'c');
--! job include_tables=child
--! equal child
DELETE FROM parent WHERE code = 'a'; UPDATE parent SET code = 'z' WHERE code = 'b';
--! equal child
SET foreign_key_checks = 0; DELETE FROM parent WHERE code = 'c'; SET foreign_key_checks = 1;
--! equal child
--! replica SELECT id, code FROM child ORDER BY id => 3\|z; 4\|c
