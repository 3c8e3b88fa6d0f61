-- A parent that the job does not follow is altered under another spelling of its name.
--! needs mariadb
--! options --lower-case-table-names=1
CREATE TABLE заказы (id int PRIMARY KEY, n int);
CREATE TABLE child (id int PRIMARY KEY, p int, FOREIGN KEY (p) REFERENCES заказы (id) ON DELETE CASCADE);
INSERT INTO заказы VALUES (1, 100); INSERT INTO child VALUES (1, 1);
--! job include_tables=child
--! equal child
--! stop
ALTER TABLE Заказы MODIFY n int FIRST;
DELETE FROM заказы;
--! start
--! equal child
