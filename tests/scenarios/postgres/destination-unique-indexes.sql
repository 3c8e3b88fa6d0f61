-- A table's own unique index sees no clash but a real one.
--! needs to-postgres
CREATE TABLE t (id int PRIMARY KEY, seat int UNIQUE, body text);
ALTER TABLE t ALTER body SET STORAGE EXTERNAL;
INSERT INTO t SELECT g, g, CASE WHEN g < 3 THEN repeat('x', 9000) END FROM generate_series(1, 1200) g;
CREATE TABLE ranks (pos int PRIMARY KEY DEFERRABLE, v text);
ALTER TABLE ranks REPLICA IDENTITY FULL;
INSERT INTO ranks VALUES (1, 'a'), (2, 'b');
CREATE FUNCTION trade(a int, b int) RETURNS void LANGUAGE plpgsql AS $$ DECLARE x int := (SELECT seat FROM t WHERE id = a); y int := (SELECT seat FROM t WHERE id = b); BEGIN UPDATE t SET seat = NULL WHERE id = a; UPDATE t SET seat = x WHERE id = b; UPDATE t SET seat = y WHERE id = a; END $$;
--! replica CREATE TABLE t (id bigint PRIMARY KEY, seat int UNIQUE, body text, mine int GENERATED ALWAYS AS IDENTITY); CREATE TABLE ranks (pos int PRIMARY KEY, v text)
--! job snapshot_split_size=300 snapshot_max_rows_per_second=600
--! repeat 2 SELECT trade({n}, 1201 - {n}), trade({n} + 300, 901 - {n});
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica CREATE TABLE noted AS SELECT id, mine FROM t
SELECT trade(1, 2);
UPDATE t SET id = 5000, seat = -1 WHERE id = 1;
UPDATE ranks SET pos = pos + 1;
UPDATE ranks SET v = 'c' WHERE pos = 2;
--! sql VERIFY JOB j => ranks\|OK\|2\|.*; t\|OK\|1200\|.*
--! replica SELECT count(*) FROM t JOIN noted USING (id, mine) => 1199
--! replica SELECT count(*) FROM pg_tables WHERE tablename LIKE '%parked%' => 0
--! replica ALTER TABLE t DROP mine
--! cut_replica
--! equal
ALTER TABLE t DROP CONSTRAINT t_seat_key;
UPDATE t SET seat = -1 WHERE id = 7;
--! until SELECT ErrorMsg ->> 'reason', ErrorMsg ->> 'msg' FROM jobs() => VALUE_NOT_STORABLE\|.*public.t.*t_seat_key.*\(seat\)=\(-1\).*
--! replica SELECT count(*) FROM t => 1200
--! replica ALTER TABLE t DROP CONSTRAINT t_seat_key
--! sql RESUME JOB j
--! equal
