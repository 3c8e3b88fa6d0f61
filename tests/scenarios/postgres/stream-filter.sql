-- A keyed target always equals the SELECT, also when the log leaves a large column out.
CREATE TABLE orders (id int PRIMARY KEY, total int, note text);
ALTER TABLE orders ALTER note SET STORAGE EXTERNAL;
INSERT INTO orders SELECT g, g * 10, repeat('n', 5000) FROM generate_series(1, 5) g;
--! sql CREATE DATABASE replica
--! sql CREATE TABLE replica.large (id int PRIMARY KEY, cents int, size int)
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.large SELECT id, total * 100, length(note) FROM cdc_stream({stream}, "table" = "orders", "offset" = "initial") WHERE total >= 30
--! sql WAIT FOR JOB j TIMEOUT 30
UPDATE orders SET total = 99 WHERE id = 1;
UPDATE orders SET total = 0 WHERE id = 3;
DELETE FROM orders WHERE id = 4;
--! sql WAIT FOR JOB j TIMEOUT 30
--! replica SELECT id, cents, size FROM large ORDER BY id => 1\|9900\|5000; 5\|5000\|5000
