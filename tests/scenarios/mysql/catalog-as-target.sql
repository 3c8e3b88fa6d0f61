-- No job writes to a MySQL catalog, so one that is being written cannot become one.
--! needs to-postgres
CREATE TABLE t (id int PRIMARY KEY);
--! sql CREATE CATALOG shop PROPERTIES ("type" = "jdbc", {login})
--! fails CREATE JOB k ON STREAMING FROM MYSQL ({login}) TO DATABASE shop.copy => catalog shop can only be read.*PostgreSQL or Iceberg catalog
--! job
--! fails ALTER CATALOG dest SET PROPERTIES ({login}) => job j writes to the catalog dest, so it must stay a postgres one
INSERT INTO t VALUES (1);
--! equal
--! sql DROP JOB j ;; ALTER CATALOG dest SET PROPERTIES ({login})
