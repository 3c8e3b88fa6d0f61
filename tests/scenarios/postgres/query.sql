-- The replica answers SQL, and numbers compare as numbers.
CREATE TABLE items (id int PRIMARY KEY, price numeric, made date);
INSERT INTO items VALUES (1, 9.5, '2024-01-31'), (2, 100, '2024-02-01'), (3, 10.25, NULL);
--! job
--! equal
--! sql SELECT id FROM replica.items WHERE price > 10 ORDER BY price => 3; 2
--! sql select COUNT(*) from `replica`.`items` where made < '2024-02-01'; => 1
--! sql SHOW TABLES FROM replica => items
--! fails DELETE FROM replica.items => (?i)read.only|job
--! fails SELEKT 1 => SELEKT
