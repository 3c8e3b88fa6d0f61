-- Patterns name the copies. Names that collide, in SQLite's caseless sense too, are refused.
--! needs to-embedded
CREATE SCHEMA eu_north; CREATE SCHEMA eu_south;
CREATE TABLE eu_north.sales (id int PRIMARY KEY);
CREATE TABLE eu_south.sales (id int PRIMARY KEY);
CREATE TABLE eu_south.staff (id int PRIMARY KEY);
CREATE TABLE item (id int PRIMARY KEY);
CREATE TABLE "ITEM" (id int PRIMARY KEY);
INSERT INTO eu_north.sales VALUES (1); INSERT INTO eu_south.sales VALUES (2);
--! refused => (?=.*item)(?=.*ITEM)
--! refused schema=eu_* TO target_name={table} => (?=.*eu_north)(?=.*eu_south)
--! job schema=eu_* table.eu_south.staff.target_table=people TO target_name=raw_{schema}_{table}
INSERT INTO eu_south.staff VALUES (3);
--! equal eu_north.sales=raw_eu_north_sales eu_south.sales=raw_eu_south_sales eu_south.staff=people
