-- Each kind of key is cut into chunks, resumed from a stored bound, and found again by the log.
--! also to-postgres
CREATE EXTENSION citext;
CREATE TABLE sparse (k bigint PRIMARY KEY, v int);
INSERT INTO sparse SELECT g::bigint * g * g * g * g * g * g * g * g, g FROM generate_series(-15, 15) g;
CREATE TABLE decimals (k numeric PRIMARY KEY, v int);
INSERT INTO decimals SELECT 1 + g * 1e-25, g FROM generate_series(1, 20) g UNION VALUES ('NaN'::numeric, 21), (2.50, 22), (-3, 23);
CREATE TABLE bytes (k bytea PRIMARY KEY, v int);
INSERT INTO bytes SELECT decode(repeat('00', g), 'hex'), g FROM generate_series(0, 9) g UNION SELECT sha256(int4send(g)), g FROM generate_series(10, 20) g;
CREATE TABLE doubles (k float8 PRIMARY KEY, v int);
INSERT INTO doubles SELECT 1 + g * 2.220446049250313e-16::float8, g FROM generate_series(1, 20) g UNION VALUES ('NaN'::float8, 21), ('Infinity', 22), ('-Infinity', 23);
CREATE TABLE floats (k real PRIMARY KEY, v int);
INSERT INTO floats SELECT g / 10.0, g FROM generate_series(1, 20) g;
CREATE TABLE flags (b bool, k smallint, v int, PRIMARY KEY (b, k));
INSERT INTO flags SELECT g % 2 = 0, g, g FROM generate_series(1, 20) g;
CREATE TABLE days (k date PRIMARY KEY, v int);
INSERT INTO days SELECT date '0001-01-10' - g, g FROM generate_series(1, 20) g UNION VALUES ('infinity'::date, 21), ('-infinity', 22);
CREATE TABLE caseless (k citext PRIMARY KEY, v int);
INSERT INTO caseless SELECT chr(64 + g + g % 2 * 32), g FROM generate_series(1, 20) g;
CREATE TABLE lists (k int[] PRIMARY KEY, v int);
INSERT INTO lists SELECT array_fill(g, ARRAY[g % 3 + 1]), g FROM generate_series(1, 20) g;
CREATE TABLE padded (k char(6) PRIMARY KEY, v int);
INSERT INTO padded SELECT g, g FROM generate_series(1, 20) g;
CREATE TABLE reversed (v int, a text, b int, PRIMARY KEY (b, a));
INSERT INTO reversed SELECT g, md5(g::text), g % 3 FROM generate_series(1, 20) g;
--! job snapshot_split_size=3 snapshot_max_rows_per_second=120
--! until SELECT sum(ChunksDone) > 10 FROM job_tables() => 1
--! kill
--! start
--! equal
--! sql SELECT count(*) FROM job_tables() WHERE ChunksDone BETWEEN 5 AND 40 => 11
DO $$ DECLARE t name; BEGIN
  FOR t IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' LOOP EXECUTE format(
    'DELETE FROM %1$I WHERE v %% 3 = 0; UPDATE %1$I SET v = -v', t); END LOOP; END $$;
--! equal
