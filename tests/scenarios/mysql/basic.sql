-- The copy, then inserts, key changes and deletes, in InnoDB and MyISAM tables.
--! also to-iceberg
CREATE TABLE orders (id int PRIMARY KEY, customer varchar(20), total decimal(10,2));
INSERT INTO orders SELECT g, CONCAT('c', g), g * 1.25 FROM series.numbers WHERE g <= 100;
CREATE TABLE plain (id int PRIMARY KEY) ENGINE = MyISAM;
--! job snapshot_split_size=5 driver_url=mysql-connector-j-8.4.0.jar driver_class=com.mysql.cj.jdbc.Driver
--! equal
INSERT INTO orders VALUES (101, NULL, 0), (102, '', -3.5);
UPDATE orders SET id = id + 1000, customer = 'moved' WHERE id <= 3;
FLUSH BINARY LOGS;
DELETE FROM orders WHERE id BETWEEN 50 AND 59;
INSERT INTO plain VALUES (1);
--! equal
--! sql SELECT CurrentOffset FROM jobs("type"="insert") => \{.*"file".*\}
/* nightly */ TRUNCATE `orders`;
INSERT INTO orders VALUES (2, 'after', 1);
--! equal
