-- A join of copies with a catalog's table is ordered by the job's counts and the source's.
CREATE TABLE kind (k int PRIMARY KEY, label text);
CREATE TABLE event (id int PRIMARY KEY, k int);
INSERT INTO kind SELECT g, 'k' || g FROM generate_series(0, 9) g;
INSERT INTO event SELECT g, g % 10 FROM generate_series(1, 3000) g;
ANALYZE;
--! job
--! equal
--! until EXPLAIN SELECT * FROM replica.kind JOIN replica.event USING (k) => join order: event, kind; reorder: applied; SCAN replica.event \(~3000 rows\);.*
--! sql USE replica ;; SELECT * FROM kind JOIN event USING (k) WHERE id = 13 => 3\|k3\|13
--! sql USE replica ;; SET use_join_reorder = off ;; EXPLAIN SELECT * FROM kind JOIN event USING (k) => join order: kind, event; reorder: skipped \(DISABLED\).*
--! sql CREATE CATALOG src PROPERTIES ('type' = 'jdbc', {login})
--! sql EXPLAIN SELECT * FROM replica.kind JOIN src.public.event USING (k) => join order: event, kind; reorder: applied.*
--! sql SELECT * FROM replica.event JOIN src.public.event e USING (id) JOIN src.public.kind ON kind.k = e.k WHERE id = 13 => 13\|3\|3\|3\|k3
