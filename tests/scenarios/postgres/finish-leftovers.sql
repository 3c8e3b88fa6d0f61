-- The statements that FINISH lists run as they are, and leave the copies acting like their sources.
--! needs to-postgres
CREATE TABLE absent (id int PRIMARY KEY);
CREATE TABLE "odd, (parent)" (id serial PRIMARY KEY, "a)" text NOT NULL UNIQUE);
CREATE TABLE child (id bigint GENERATED ALWAYS AS IDENTITY (INCREMENT 10) PRIMARY KEY,
  parent text REFERENCES "odd, (parent)" ("a)") ON DELETE CASCADE, other int REFERENCES absent,
  n int DEFAULT 7 CHECK (n > 0), secret text DEFAULT 'hidden', during int4range,
  CONSTRAINT pair UNIQUE (n, secret), CONSTRAINT apart EXCLUDE USING gist (during WITH &&));
CREATE UNIQUE INDEX by_parent ON child (lower(parent)) WHERE n > 100;
CREATE TABLE parts (id int PRIMARY KEY, v int) PARTITION BY HASH (id);
CREATE TABLE part0 PARTITION OF parts FOR VALUES WITH (MODULUS 1, REMAINDER 0);
CREATE INDEX by_v ON parts USING brin (v);
CREATE TABLE bag (id int PRIMARY KEY DEFERRABLE);
ALTER TABLE bag REPLICA IDENTITY FULL;
INSERT INTO "odd, (parent)" ("a)") VALUES ('x'), ('y'), ('gone');
DELETE FROM "odd, (parent)" WHERE id = 3;
INSERT INTO child (parent) VALUES ('x');
--! job exclude_tables=absent table.child.exclude_columns=secret TO target_name=new_{table}
--! sql FINISH JOB j => (?!.*hidden)(?=.*\|pair\|-- the column secret was not)(?=.*\|-- the table public.absent was not).*
--! replica_runs FINISH JOB j
--! replica INSERT INTO "new_odd, (parent)" ("a)") VALUES ('z') RETURNING id => 4
--! replica INSERT INTO new_child (parent) VALUES ('z') RETURNING id, n => 11\|7
--! replica DELETE FROM "new_odd, (parent)" WHERE "a)" = 'x'; SELECT id FROM new_child => 11
--! replica INSERT INTO new_bag VALUES (1) RETURNING id => 1
--! replica SELECT contype FROM pg_constraint WHERE conrelid IN ('new_child'::regclass, 'new_bag'::regclass) AND contype <> 'n' ORDER BY 1 => c; f; p; p; x
--! replica SELECT indexdef FROM pg_indexes WHERE indexname LIKE 'by%' ORDER BY indexname => .*UNIQUE.*new_child.*lower.*100\); .*new_parts USING brin \(v\)
--! replica SELECT count(*) FROM pg_class WHERE relname LIKE '\_millrace%' => 0
