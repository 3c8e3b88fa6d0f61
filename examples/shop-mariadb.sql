-- A small shop. place_order() inserts, updates and deletes in one transaction.
CREATE TABLE customers (
  id     int PRIMARY KEY,
  name   varchar(40) NOT NULL,
  city   varchar(40) NOT NULL
);
CREATE TABLE products (
  sku    varchar(12) PRIMARY KEY,
  price  decimal(8,2) NOT NULL,
  stock  int NOT NULL
);
CREATE TABLE orders (
  id       bigint unsigned AUTO_INCREMENT PRIMARY KEY,
  customer int NOT NULL REFERENCES customers (id),
  sku      varchar(12) NOT NULL REFERENCES products (sku),
  quantity int NOT NULL,
  placed   datetime NOT NULL DEFAULT now(),
  status   enum('open', 'shipped') NOT NULL DEFAULT 'open'
);

INSERT INTO customers
SELECT seq, concat('Customer ', seq), elt(1 + seq % 5, 'Accra', 'Kraków', 'Lima', 'Osaka', 'Tromsø')
FROM seq_1_to_5000;

INSERT INTO products SELECT concat('SKU-', seq), 0.99 + seq % 80, 10000 FROM seq_1_to_500;

INSERT INTO orders (customer, sku, quantity, placed)
SELECT 1 + seq % 5000, concat('SKU-', 1 + seq % 500), 1 + seq % 3, now() - INTERVAL seq * 5 MINUTE
FROM seq_1_to_100000;

CREATE FUNCTION pick(highest int) RETURNS int NO SQL RETURN 1 + floor(rand() * highest);

DELIMITER $$
CREATE PROCEDURE place_order()
BEGIN
  DECLARE item varchar(12) DEFAULT concat('SKU-', pick(500));
  DECLARE shipped, canceled int;
  SET shipped = pick(100000), canceled = pick(100000);
  START TRANSACTION;
  INSERT INTO orders (customer, sku, quantity) VALUES (pick(5000), item, 1);
  UPDATE products SET stock = stock - 1 WHERE sku = item;
  UPDATE orders SET status = 'shipped' WHERE id = shipped;
  DELETE FROM orders WHERE id = canceled AND status = 'open';
  COMMIT;
END $$
