-- The server folds every letter of a table's name, and logs a statement as it was typed.
--! needs mariadb
--! options --lower-case-table-names=1
CREATE TABLE Заказы (id int PRIMARY KEY);
INSERT INTO Заказы VALUES (1);
--! job
--! equal
TRUNCATE Заказы;
INSERT INTO Заказы VALUES (2);
--! equal
