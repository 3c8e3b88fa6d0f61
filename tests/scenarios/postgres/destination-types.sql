-- Built-in types stay themselves, in binary COPY, in text COPY and through the log.
--! needs to-postgres
CREATE TYPE mood AS ENUM ('sad', 'so so');
CREATE TYPE pair AS (a int, b text);
CREATE DOMAIN code AS varchar(5);
CREATE TABLE plain (id int PRIMARY KEY, n numeric, thousands numeric(20,0), d date, tm time(3), ts timestamp, tz timestamptz, f real, c char(3), u uuid, j jsonb, by bytea);
INSERT INTO plain SELECT g, (g - 150) * 10.0 ^ (g % 41 - 20), g * 1e17, date '0001-01-01' + (g - 100) * 9973, time '23:59:59.5' + g * interval '1 ms', timestamp '2000-01-01' + (g - 20) * interval '97 years 1 us', timestamptz '0001-01-01Z' + (g - 150) * interval '25 h', -1.0 / g, 'é', md5(g::text)::uuid, '{"a": 1.50}', '\x005c' FROM generate_series(1, 300) g;
INSERT INTO plain (id, n, d, tm, ts, f) VALUES (0, 'NaN', '5874897-12-31', '24:00', '4713-01-01 BC', '-0'), (-1, '-Infinity', '-infinity', NULL, 'infinity', 'NaN'), (-2, 0.000, NULL, NULL, NULL, NULL);
CREATE TABLE mixed (id int PRIMARY KEY, shifted int[], m mood, ms mood[], p pair, ps pair[], c code, cs code[], r regclass, b bit(3), iv interval, tx text, by bytea);
INSERT INTO mixed SELECT g, '[5:6]={1,2}', 'sad', '{"so so"}', '(1,"x y")', '{"(1,z)"}', 'abc', '{abc}', 'pg_class', B'101', '1 mon -2 days', E'\\N\t\r\n\\.', '\x5c00' FROM generate_series(1, 300) g;
--! job
--! equal
INSERT INTO plain SELECT id + 1000, n, thousands, d, tm, ts, tz, f, c, u, j, by FROM plain;
INSERT INTO mixed SELECT id + 1000, shifted, m, ms, p, ps, c, cs, r, b, iv, tx, by FROM mixed;
--! equal
--! replica SELECT string_agg(format_type(atttypid, atttypmod), ',' ORDER BY attnum) FROM pg_attribute WHERE attrelid = 'mixed'::regclass AND attnum > 0 => integer,integer\[\],text,text\[\],text,json,character varying\(5\),character varying\(5\)\[\],text,bit\(3\),interval,text,bytea
--! replica SELECT DISTINCT shifted::text FROM mixed => \[5:6\]=\{1,2\}
--! replica SELECT f::text, n::text FROM plain WHERE id IN (0, 998) ORDER BY id => -0\|NaN; NULL\|0.000
--! sql VERIFY JOB j => mixed\|OK\|600\|.*; plain\|OK\|606\|.*
ALTER TABLE mixed ADD v varchar(2) DEFAULT 'a''';
--! equal
ALTER TABLE mixed ALTER v TYPE varchar(9);
UPDATE mixed SET v = 'longer' WHERE id = 1;
--! equal
