-- What users have built on a table outlasts new copies of it, and what cannot work is refused.
--! needs to-postgres
CREATE TABLE t (id int PRIMARY KEY, price numeric, v text);
INSERT INTO t VALUES (1, 1.50, 'a'), (2, 2.25, 'b');
--! replica CREATE TABLE t (id int, price real, v text)
--! refused => column price is real.*declare it numeric
--! replica ALTER TABLE t ALTER price TYPE numeric(8,2)
--! refused => no primary key or unique index on \(id\)
--! replica ALTER TABLE t ADD PRIMARY KEY (id); CREATE TABLE parent (v text PRIMARY KEY); ALTER TABLE t ADD FOREIGN KEY (v) REFERENCES parent
--! refused => foreign keys.*GRANT SET ON PARAMETER session_replication_role
--! replica_admin ALTER ROLE app SET session_replication_role = replica
--! replica CREATE INDEX by_v ON t (v); CREATE VIEW cheap AS SELECT id FROM t WHERE price < 2
--! job
--! equal
INSERT INTO t VALUES (3, 3.125, 'c');
--! until SELECT ErrorMsg ->> 'reason', ErrorMsg ->> 'msg' FROM jobs() => VALUE_NOT_STORABLE\|.*column price of public.t, in the row id = 3: '3.125' does not fit numeric\(8,2\).*
UPDATE t SET price = 3.12 WHERE id = 3;
--! replica UPDATE t SET v = 'wrong' WHERE id = 1; INSERT INTO t VALUES (9, 9, 'extra')
--! sql RESYNC JOB j TABLE t
--! equal
ALTER TABLE t ADD luck float8 DEFAULT random(), DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (v, id);
--! equal
--! replica SELECT id FROM cheap => 1
--! replica SELECT indexname, substring(indexdef FROM '\(.*') FROM pg_indexes WHERE tablename = 't' ORDER BY 1 => by_v\|\(v\); t_pkey\|\(v, id\)
ALTER TABLE t DROP price;
--! until SELECT ErrorMsg ->> 'reason', ErrorMsg ->> 'msg' FROM jobs() => DESTINATION_CONFLICT\|.*view cheap.*
--! replica DROP VIEW cheap
--! sql RESUME JOB j
--! equal
