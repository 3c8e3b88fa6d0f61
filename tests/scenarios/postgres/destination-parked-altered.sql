-- Rows that wait beside a table are not written in types that the table no longer has.
--! needs to-postgres
CREATE TABLE t (id int PRIMARY KEY, seat int, price numeric);
INSERT INTO t SELECT g, g, CASE WHEN g = 30 THEN 1.125 END FROM generate_series(1, 30) g;
UPDATE t SET seat = 1 WHERE id = 2;
--! replica CREATE TABLE t (id int PRIMARY KEY, seat int UNIQUE, price numeric(8,2))
--! job snapshot_split_size=10 snapshot_parallelism=1
--! until SELECT ErrorMsg ->> 'reason' FROM jobs() => VALUE_NOT_STORABLE
--! replica ALTER TABLE t ALTER price TYPE numeric
--! sql RESUME JOB j
--! until SELECT ErrorMsg ->> 'reason', ErrorMsg ->> 'msg' FROM jobs() => DESTINATION_CONFLICT\|.*parked_1.*same change.*
--! sql DROP JOB j
--! replica SELECT count(*) FROM t => 19
