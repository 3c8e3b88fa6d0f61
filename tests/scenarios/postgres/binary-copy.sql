-- A table of common types is copied in binary. Its twin has a type that makes it go as text.
-- Each value must come out the same, to the letter.
--! also to-postgres
CREATE TABLE b (id int8 PRIMARY KEY, yes bool, i2 int2, i4 int4, f4 float4, f8 float8, n numeric, n2 numeric(12,2), n3 numeric(40,0), t text, c char(5), v varchar(40), j json, jb jsonb, x bytea, u uuid, d date, tm time, ts timestamp, tz timestamptz);
INSERT INTO b SELECT g, g % 2 = 0, g * 31 - 16000, (g - 500) * 4000000, (g - 500) / 7.0, exp(g % 700) - 3, round((g - 500) * 10::numeric ^ (g % 61 - 30) / 7, g % 45), (g - 500) / 8.0, 10::numeric ^ (g % 39), E'é\t\\' || g, g, md5(g::text), '{"a": 1.0}', '{"b": [1, "x"]}', decode(md5(g::text), 'hex'), md5(g::text)::uuid, date '4700-01-01 BC' + g * g * 90, time '00:00' + g * g * interval '86.123 ms', timestamp '4700-01-01 BC' + g * g * interval '2000 hours 0.01 s', timestamptz '0003-01-01 BC' + g * interval '31 hours 0.000007 s' FROM generate_series(1, 1000) g;
INSERT INTO b (id, f4, f8, n, d, tm, ts, tz, t, x) VALUES (-9223372036854775808, 'NaN', 'Infinity'::float8 - 'Infinity', 'NaN', 'infinity', '24:00', 'infinity', '-infinity', '', ''), (-1, '1e-45', '5e-324', 'Infinity', '-infinity', '00:00', '294276-12-31 23:59:59.999999', '1999-12-31 23:59:59.5+00', NULL, NULL), (-2, '-Infinity', 0, '-Infinity', '5874897-12-31', NULL, '4714-11-24 BC', '10000-01-01+00', NULL, NULL), (-3, 0, 0, 0.000, '0001-02-29 BC', NULL, '1970-01-01', NULL, NULL, NULL), (-4, 0, 0, -0.00000001, '2000-02-29', NULL, NULL, NULL, NULL, NULL);
CREATE TABLE twin (LIKE b INCLUDING ALL, other inet);
INSERT INTO twin SELECT * FROM b;
CREATE TABLE empty (id int PRIMARY KEY);
--! job snapshot_split_size=100
--! equal
--! replica SELECT count(*) FROM b JOIN twin USING (id) WHERE CAST(b.n AS text) <> CAST(twin.n AS text) OR b.d <> twin.d OR b.tm <> twin.tm OR b.ts <> twin.ts OR b.tz <> twin.tz OR b.u <> twin.u OR b.f4 <> twin.f4 OR b.f8 <> twin.f8 => 0
UPDATE b SET i4 = i4 + 1;
--! equal
--! sql VERIFY JOB j TABLE b => b\|OK\|1005\|.*
