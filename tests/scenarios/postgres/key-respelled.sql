-- A key changes to a value that the source calls equal, but spells differently.
--! also to-iceberg
CREATE EXTENSION citext;
CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE TABLE by_type (k citext PRIMARY KEY);
CREATE TABLE by_collation (k text COLLATE caseless PRIMARY KEY);
CREATE TABLE by_scale (k numeric PRIMARY KEY);
INSERT INTO by_type VALUES ('a'), ('B'), ('c');
INSERT INTO by_collation VALUES ('a'), ('B'), ('c');
INSERT INTO by_scale VALUES (1.0), (2.5), (12345678901234567890.5);
--! job snapshot_split_size=1
--! equal
UPDATE by_type SET k = upper(k);
UPDATE by_collation SET k = upper(k);
UPDATE by_scale SET k = k * 1.000;
--! equal
