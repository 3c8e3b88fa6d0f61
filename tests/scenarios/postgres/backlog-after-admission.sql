-- A transaction that was open while its table was published makes older servers leave that table out
-- of all that they decode after it. A restart sets the slot back to before that transaction.
CREATE TABLE a (id int PRIMARY KEY, body text);
CREATE TABLE b (id int PRIMARY KEY);
--! job include_tables=a
--! ignore b
--! equal
--! connection 2
BEGIN; INSERT INTO b VALUES (1);
--! sql ALTER JOB j FROM POSTGRES ("include_tables" = "a, b") TO DATABASE {target}
--! source SELECT count(*) FROM pg_publication_tables WHERE tablename = 'b' => 1
COMMIT;
--! ignore
--! equal
--! sql PAUSE JOB j
--! stop_source
--! start_source
--! connection 1
INSERT INTO b VALUES (2);
INSERT INTO a SELECT g, repeat('x', 200) FROM generate_series(1, 50000) g;
--! sql RESUME JOB j
--! equal
