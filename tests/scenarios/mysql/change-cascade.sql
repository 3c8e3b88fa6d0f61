-- The binlog has no rows for what a foreign key cascades.
--! also to-postgres to-iceberg
CREATE TABLE parent (id int PRIMARY KEY);
CREATE TABLE child (id int PRIMARY KEY, parent_id int, FOREIGN KEY (parent_id) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE);
INSERT INTO parent VALUES (1), (2), (3);
INSERT INTO child VALUES (1, 1), (2, 1), (3, 2), (4, 3);
--! job
--! equal
DELETE FROM parent WHERE id = 1;
UPDATE parent SET id = 20 WHERE id = 2;
--! equal
