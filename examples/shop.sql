-- A small shop. place_order() inserts, updates and deletes in one transaction.
CREATE TABLE customers (
  id     int PRIMARY KEY,
  name   text NOT NULL,
  city   text NOT NULL
);
CREATE TABLE products (
  sku    text PRIMARY KEY,
  price  numeric(8,2) NOT NULL,
  stock  int NOT NULL
);
CREATE TABLE orders (
  id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  customer int NOT NULL REFERENCES customers,
  sku      text NOT NULL REFERENCES products,
  quantity int NOT NULL,
  placed   timestamp(0) NOT NULL DEFAULT now(),
  status   text NOT NULL DEFAULT 'open'
);

INSERT INTO customers
SELECT n, 'Customer ' || n, (ARRAY['Accra', 'Kraków', 'Lima', 'Osaka', 'Tromsø'])[1 + n % 5]
FROM generate_series(1, 5000) n;

INSERT INTO products SELECT 'SKU-' || n, 0.99 + n % 80, 10000 FROM generate_series(1, 500) n;

INSERT INTO orders (customer, sku, quantity, placed)
SELECT 1 + n % 5000, 'SKU-' || 1 + n % 500, 1 + n % 3, now() - n * interval '5 minutes'
FROM generate_series(1, 100000) n;

CREATE FUNCTION pick(highest int) RETURNS int RETURN 1 + floor(random() * highest);

CREATE PROCEDURE place_order() LANGUAGE plpgsql AS $$
DECLARE
  item text := 'SKU-' || pick(500);
  shipped int := pick(100000);
  canceled int := pick(100000);
BEGIN
  INSERT INTO orders (customer, sku, quantity) VALUES (pick(5000), item, 1);
  UPDATE products SET stock = stock - 1 WHERE sku = item;
  UPDATE orders SET status = 'shipped' WHERE id = shipped;
  DELETE FROM orders WHERE id = canceled AND status = 'open';
END $$;
