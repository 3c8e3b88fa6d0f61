-- Each kind of key is cut into chunks, resumed from a stored bound, and found again by the log.
CREATE VIEW twenty AS SELECT g FROM series.numbers WHERE g <= 20;
CREATE TABLE unsigned_keys (v int, k bigint unsigned PRIMARY KEY);
INSERT INTO unsigned_keys SELECT g, IF(g % 2, g, 18446744073709551615 - g + 2) FROM twenty;
CREATE TABLE sparse (v int, k bigint PRIMARY KEY);
INSERT INTO sparse SELECT g, IF(g % 2, -1, 1) * CAST(1 << (g * 3) AS SIGNED) FROM twenty;
CREATE TABLE decimals (v int, k decimal(40,30) PRIMARY KEY);
INSERT INTO decimals SELECT g, 1 + g * 0.000000000000000000000000000001 FROM twenty;
CREATE TABLE floats (v int, k float PRIMARY KEY);
INSERT INTO floats SELECT g, g / 10 FROM twenty;
CREATE TABLE doubles (v int, k double PRIMARY KEY);
INSERT INTO doubles SELECT g, 1 + g * 2.220446049250313e-16 FROM twenty;
CREATE TABLE bits (v int, k bit(64) PRIMARY KEY);
INSERT INTO bits SELECT g, 1 << (g * 3 + 3) FROM twenty;
CREATE TABLE bytes (v int, k varbinary(40) PRIMARY KEY);
INSERT INTO bytes SELECT g, IF(g < 10, REPEAT(x'00', g - 1), UNHEX(SHA2(g, 256))) FROM twenty;
CREATE TABLE padded (v int, k binary(4) PRIMARY KEY);
INSERT INTO padded SELECT g, CHAR(g * 12) FROM twenty;
CREATE TABLE caseless (v int, k varchar(9) COLLATE utf8mb4_unicode_ci PRIMARY KEY);
INSERT INTO caseless SELECT g, CONCAT(ELT(g % 5 + 1, 'a', 'B', 'é', '''', '\\'), g) FROM twenty;
CREATE TABLE swedish (v int, k char(9) CHARACTER SET latin1 PRIMARY KEY);
INSERT INTO swedish SELECT g, CONCAT(ELT(g % 4 + 1, 'Å', 'z', 'ü', 'A'), g) FROM twenty;
CREATE TABLE chinese (v int, k varchar(9) CHARACTER SET gbk PRIMARY KEY);
INSERT INTO chinese SELECT g, CONCAT(ELT(g % 3 + 1, '中', '啊', '文'), g) FROM twenty;
CREATE TABLE moments (v int, k datetime(6) PRIMARY KEY);
INSERT INTO moments SELECT g, TIMESTAMP '1969-12-31 23:59:59.99999' + INTERVAL g MICROSECOND FROM twenty;
CREATE TABLE instants (v int, k timestamp(3) PRIMARY KEY);
INSERT INTO instants SELECT g, TIMESTAMP '2024-03-10 00:00:00.5' + INTERVAL g HOUR FROM twenty;
CREATE TABLE spans (v int, k time(1) PRIMARY KEY);
INSERT INTO spans SELECT g, SEC_TO_TIME((CAST(g AS SIGNED) - 10) * 100000.5) FROM twenty;
CREATE TABLE years (v int, k year PRIMARY KEY);
INSERT INTO years SELECT g, 1890 + g * 12 FROM twenty;
CREATE TABLE labels (v int, e enum('z','b','10','2','a'), k int, PRIMARY KEY (e, k));
INSERT INTO labels SELECT g, g % 5 + 1, g FROM twenty;
CREATE TABLE flags (v int, k set('z','y','c','b','a') PRIMARY KEY);
INSERT INTO flags SELECT g, g FROM twenty;
CREATE TABLE reversed (v int, a varchar(64), b int, d date, PRIMARY KEY (b, d DESC, a));
INSERT INTO reversed SELECT g, SHA2(g, 256), g % 2, DATE '2024-01-01' + INTERVAL g % 3 DAY FROM twenty;
CREATE TABLE prefixed (v int, k text, PRIMARY KEY (k(3)));
INSERT INTO prefixed SELECT g, CONCAT(g * 37 + 100, REPEAT('x', g)) FROM twenty;
--! job snapshot_split_size=3 snapshot_max_rows_per_second=200
--! until SELECT sum(ChunksDone) > 10 FROM job_tables() => 1
--! kill
--! start
--! equal
--! sql SELECT count(*) FROM job_tables() WHERE ChunksDone BETWEEN 5 AND 100 => 19
DELETE FROM unsigned_keys WHERE v % 3 = 0; UPDATE unsigned_keys SET v = -v;
DELETE FROM sparse WHERE v % 3 = 0; UPDATE sparse SET v = -v;
DELETE FROM decimals WHERE v % 3 = 0; UPDATE decimals SET v = -v;
DELETE FROM floats WHERE v % 3 = 0; UPDATE floats SET v = -v;
DELETE FROM doubles WHERE v % 3 = 0; UPDATE doubles SET v = -v;
DELETE FROM bits WHERE v % 3 = 0; UPDATE bits SET v = -v;
DELETE FROM bytes WHERE v % 3 = 0; UPDATE bytes SET v = -v;
DELETE FROM padded WHERE v % 3 = 0; UPDATE padded SET v = -v;
DELETE FROM caseless WHERE v % 3 = 0; UPDATE caseless SET v = -v;
DELETE FROM swedish WHERE v % 3 = 0; UPDATE swedish SET v = -v;
DELETE FROM chinese WHERE v % 3 = 0; UPDATE chinese SET v = -v;
DELETE FROM moments WHERE v % 3 = 0; UPDATE moments SET v = -v;
DELETE FROM instants WHERE v % 3 = 0; UPDATE instants SET v = -v;
DELETE FROM spans WHERE v % 3 = 0; UPDATE spans SET v = -v;
DELETE FROM years WHERE v % 3 = 0; UPDATE years SET v = -v;
DELETE FROM labels WHERE v % 3 = 0; UPDATE labels SET v = -v;
DELETE FROM flags WHERE v % 3 = 0; UPDATE flags SET v = -v;
DELETE FROM reversed WHERE v % 3 = 0; UPDATE reversed SET v = -v;
DELETE FROM prefixed WHERE v % 3 = 0; UPDATE prefixed SET v = -v;
--! equal
