-- With no binlog and no right but SELECT: views, odd names, and a definition that has gone stale.
--! needs to-embedded
--! options --skip-log-bin
REVOKE ALL PRIVILEGES, GRANT OPTION FROM app@'127.0.0.1';
GRANT SELECT ON shop.* TO app@'127.0.0.1';
CREATE TABLE t (id int PRIMARY KEY, name varchar(9), twice int AS (id * 2) VIRTUAL) PARTITION BY HASH (id) PARTITIONS 2;
INSERT INTO t (id, name) VALUES (1, 'a'), (2, 'A'), (3, 'a ');
CREATE VIEW v AS SELECT id, 9223372036854775807 + (id = 2) AS risky FROM t;
-- With inner joins, MySQL would fill a hash table with a billion rows before it sent the first.
CREATE VIEW endless AS SELECT a.g FROM series.numbers a LEFT JOIN series.numbers b ON b.g > 0 LEFT JOIN series.numbers c ON c.g > 0 LEFT JOIN series.numbers d ON d.g > 0;
--! sql CREATE CATALOG src PROPERTIES ('type' = 'jdbc', {login})
--! sql SELECT * FROM src.shop.t WHERE name = 'a' => 1\|a\|2
--! sql SELECT count(*) FROM (SELECT g FROM src.shop.endless LIMIT 2) => 2
--! source SELECT count(*) FROM information_schema.processlist WHERE user = 'app' AND info LIKE '%endless%' => 0

-- The view fails if the server computes `risky` for id 2.
--! fails SELECT risky FROM src.shop.v => out of range
--! sql SELECT sum(id) FROM src.shop.v => 6
--! sql SELECT count(risky) FROM src.shop.v WHERE id IN (1, 3) => 2
--! sql EXPLAIN SELECT id FROM src.shop.t WHERE name = 'a' => .*columns: id, name; +pushed down: `name` = 'a'

--! sql SHOW DATABASES FROM src => shop
--! sql USE src.SHOP ;; SHOW TABLES => endless; t; v
--! sql DESC src.shop.T => id\|bigint\|NO\|PRI\|NULL\|; name\|text.*; twice\|bigint.*
--! fails SELECT * FROM src.shop.`😀` => does not exist
--! fails SHOW TABLES FROM src.series => does not exist
CREATE TABLE `x``'\; --` (`a``b` text, `c'd` int);
INSERT INTO `x``'\; --` VALUES ('''); --\\', 1), ('other', 2);
--! sql SELECT `c'd` FROM src.shop.`x``'\; --` WHERE `a``b` = '''); --\\' => 1

CREATE TABLE s (a int, b int, c int);
INSERT INTO s VALUES (1, 2, 3);
--! sql SELECT * FROM src.shop.s => 1\|2\|3
ALTER TABLE s DROP a, MODIFY b text, ADD d int FIRST;
--! sql SELECT c FROM src.shop.s => 3
--! fails SELECT a FROM src.shop.s => a is gone.*REFRESH TABLE
--! fails SELECT c FROM src.shop.s WHERE b < 10 => b is now text.*REFRESH TABLE
--! sql REFRESH TABLE src.shop.s ;; SELECT * FROM src.shop.s => NULL\|2\|3
DROP TABLE s;
--! fails SELECT * FROM src.shop.s => gone.*REFRESH TABLE
--! sql SELECT count(*) FROM src.shop.t => 3
--! cut
--! sql SELECT count(*) FROM src.shop.t => 3
