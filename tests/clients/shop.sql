-- The source's tables. A job copies them into `shop`, and the catalog `src` reads them in place.
CREATE ROLE app LOGIN SUPERUSER PASSWORD 's3cret-word';

CREATE TABLE kinds (
    id bigint PRIMARY KEY, flag boolean, price numeric(10, 2), ratio real, weight double precision,
    day date, clock time, made timestamp, seen timestamptz, raw bytea, doc jsonb,
    name text NOT NULL);
INSERT INTO kinds VALUES
    (1, true, 9.50, 0.5, 0.1, '2024-03-09', '21:00:00.5', '2024-03-09 21:00:00.5',
     '2024-03-09 22:00:00+01', '\x00ff27', '{"a": 1}', 'it''s é😀\');
INSERT INTO kinds (id, name) VALUES (2, '');

CREATE TABLE order_lines (line int, order_id int, item text, PRIMARY KEY (order_id, line));
INSERT INTO order_lines VALUES (1, 7, 'pen'), (2, 7, 'ink');

-- It has no key, and the pattern order_lines matches its name.
CREATE TABLE orderxlines (note text);
ALTER TABLE orderxlines REPLICA IDENTITY FULL;
