-- What other programs find in the file.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY, big bigint unsigned, bits bit(9), y year, at timestamp(3), pad binary(3), s set('r','w'), p point);
INSERT INTO t VALUES (1, 18446744073709551615, 257, 2155, '2024-03-10 02:45:00.5', 'a', 'w,r', POINT(1, 2));
--! job
--! equal
INSERT INTO t SELECT 2, big, bits, y, at, pad, s, p FROM t;
--! equal
--! replica SELECT DISTINCT typeof(big), typeof(bits), typeof(y), at, hex(pad), s, typeof(p) FROM t => text\|integer\|integer\|2024-03-09 21:00:00\.5\|610000\|r,w\|blob
