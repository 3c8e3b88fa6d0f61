-- A target can be made from the select list. A keyed one follows key moves and rows that stop matching.
--! needs to-embedded
CREATE TABLE orders (id int PRIMARY KEY, total int);
INSERT INTO orders VALUES (1, 10), (2, 20), (3, 30);
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.large SELECT id, total * 100 AS cents FROM cdc_stream({stream}, 'table' = 'orders') WHERE total >= 20
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT id, cents FROM large ORDER BY id => 2\|2000; 3\|3000
--! sql DROP JOB j ;; DROP TABLE replica.large ;; CREATE TABLE replica.large (id int PRIMARY KEY, cents int)
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.large SELECT id, total * 100 FROM cdc_stream({stream}, 'table' = 'orders') WHERE total >= 20
--! sql WAIT FOR JOB j TIMEOUT 60
--! kill
UPDATE orders SET id = 9 WHERE id = 2; UPDATE orders SET total = 40 - total WHERE id IN (1, 3);
--! start
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT id, cents FROM large ORDER BY id => 1\|3000; 9\|2000
