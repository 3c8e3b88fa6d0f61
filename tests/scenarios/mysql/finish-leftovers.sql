-- The statements that FINISH lists run on PostgreSQL, and leave the copies acting like their sources.
--! needs to-postgres
CREATE TABLE `odd, (parent)` (id bigint unsigned AUTO_INCREMENT PRIMARY KEY,
  `a``b` varchar(20) NOT NULL DEFAULT 'x\\y, (z' COMMENT 'NOT NULL DEFAULT 1',
  UNIQUE KEY same (`a``b`(3)), FULLTEXT KEY words (`a``b`)) COMMENT 'AUTO_INCREMENT=99';
CREATE TABLE child (id int AUTO_INCREMENT PRIMARY KEY, parent bigint unsigned, n int DEFAULT -7,
  flags bit(4) DEFAULT b'101', doc json, secret int DEFAULT 12345, word varchar(9),
  seen timestamp(3) NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3),
  KEY same (n DESC, parent), KEY pair (n, secret), CONSTRAINT small CHECK (n < 10 AND word <> 'no'),
  CONSTRAINT up FOREIGN KEY (parent) REFERENCES `odd, (parent)` (id) ON DELETE CASCADE);
SET sql_mode = '';
CREATE TABLE legacy (id int PRIMARY KEY, born date DEFAULT '0000-00-00');
CREATE TABLE made (id int AUTO_INCREMENT PRIMARY KEY) AUTO_INCREMENT = 500;
INSERT INTO `odd, (parent)` (`a``b`) VALUES ('one'), ('two'), ('gone');
DELETE FROM `odd, (parent)` WHERE id = 3;
INSERT INTO child (parent) VALUES (1);
--! replica CREATE TABLE made (id serial PRIMARY KEY)
--! job table.child.exclude_columns=secret table.child.target_table=kid
--! sql FINISH JOB j => (?!.*12345)(?=.*\|pair\|-- the column secret was not)(?=.*\|OTHER\|words\|-- FULLTEXT)(?=.*\|OTHER\|born\|-- )(?=.*\|OTHER\|seen\|-- .*ON UPDATE).*
--! replica INSERT INTO made DEFAULT VALUES RETURNING id; => 500
--! replica DROP TABLE made; CREATE TABLE made (id int)
--! replica_runs FINISH JOB j
--! replica INSERT INTO "odd, (parent)" DEFAULT VALUES RETURNING * => 4\|x\\y, \(z
--! replica INSERT INTO "odd, (parent)" ("a`b") VALUES ('two more') ON CONFLICT DO NOTHING RETURNING 1; SELECT count(*) FROM "odd, (parent)" => 3
--! replica INSERT INTO kid (parent) VALUES (4) RETURNING id, n, flags, seen IS NOT NULL => 2\|-7\|5\|t
--! replica DELETE FROM "odd, (parent)" WHERE id = 1; SELECT id FROM kid => 2
--! replica SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conname = 'small' => .*n < 10.*'no'.*
