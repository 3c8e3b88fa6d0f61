-- A one-off copy ends by itself. FINISH still tells what it lacks.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY, v int, secret int);
CREATE INDEX by_v ON t (v);
CREATE INDEX by_secret ON t (secret);
--! job offset=snapshot table.t.target_table=u table.t.exclude_columns=secret
--! sql FINISH JOB j => t\|u\|INDEX\|by_v\|CREATE INDEX "by_v" ON "u" \(v\)
-- The service no longer guards the table.
--! sql DROP TABLE replica.u ;; DROP DATABASE replica
