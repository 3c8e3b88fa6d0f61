-- TRUNCATE is logged as the user spelled it. A table of the same name elsewhere is another table.
CREATE TABLE t (id int PRIMARY KEY);
CREATE TABLE `odd ``name` (id int PRIMARY KEY);
CREATE TABLE series.t (id int PRIMARY KEY);
INSERT INTO t VALUES (1); INSERT INTO `odd ``name` VALUES (1);
--! job
--! equal
TRUNCATE series.t; USE series; TRUNCATE t; USE shop;
--! equal
truncate t; INSERT INTO t VALUES (2);
--! equal
/* TRUNCATE t */ TRUNCATE TABLE `odd ``name`;
--! equal
USE series; TRUNCATE
  TABLE shop . /* here */ `t`; USE shop; INSERT INTO t VALUES (3);
--! equal
/*!50000 TRUNCATE TABLE t */; INSERT INTO t VALUES (4);
--! equal
SET sql_mode = 'ANSI_QUOTES'; TRUNCATE "shop"."t"; INSERT INTO t VALUES (5);
--! equal
