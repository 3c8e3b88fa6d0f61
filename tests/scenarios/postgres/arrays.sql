-- Arrays become JSON, the same by copy and by log.
--! needs to-embedded
CREATE TYPE mood AS ENUM ('sad', 'so so');
CREATE TABLE t (id int PRIMARY KEY, b bool[], i bigint[], n numeric[], f float8[], tx text[], vc varchar(9)[], u uuid[], d date[], e mood[], ip inet[], shifted int[]);
INSERT INTO t VALUES (1, '{t,f,NULL}', '{9223372036854775807,-1}', '{1.50,NaN,12345678901234567890.123}', '{0.1,Infinity,1e-300}', ARRAY[['a\b', '{"}'], [E'tab\t\n', 'é😀']], '{" x ",null,"null"}', '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}', '{2024-02-29}', '{sad,"so so"}', '{192.0.2.1/24}', '[5:6]={1,2}');
INSERT INTO t (id, b, tx) VALUES (2, '{}', '{""}');
CREATE TABLE others (id int PRIMARY KEY, z timestamptz[], by bytea[], j jsonb[], bx box[]);
INSERT INTO others VALUES (1, '{"2024-03-09 22:00+01"}', ARRAY['\x00ff'::bytea], ARRAY['{"a": 1}'::jsonb], '{(1,1),(0,0);(3,3),(2,2)}');
--! job
--! equal t
INSERT INTO t SELECT id + 10, b, i, n, f, tx, vc, u, d, e, ip, shifted FROM t;
INSERT INTO others SELECT 2, z, by, j, bx FROM others;
--! equal t
--! replica SELECT count(*), json_array_length(bx), json_valid(by), json_valid(j), z FROM others GROUP BY z, by, j, bx => 2\|2\|1\|1\|\["2024-03-09.21:00:00.*"\]
