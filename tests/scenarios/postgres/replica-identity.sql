-- The log's old row is the whole row, or another index than the primary key, or missing.
CREATE TABLE whole (id int PRIMARY KEY, n int, body text);
ALTER TABLE whole REPLICA IDENTITY FULL, ALTER body SET STORAGE EXTERNAL;
CREATE TABLE indexed (id int PRIMARY KEY, code text NOT NULL UNIQUE);
ALTER TABLE indexed REPLICA IDENTITY USING INDEX indexed_code_key;
CREATE TABLE index_only (code text NOT NULL UNIQUE, n int);
ALTER TABLE index_only REPLICA IDENTITY USING INDEX index_only_code_key;
CREATE TABLE mute (id int PRIMARY KEY);
ALTER TABLE mute REPLICA IDENTITY NOTHING;
INSERT INTO whole SELECT g, NULL, repeat(md5(g::text), 200) FROM generate_series(1, 9) g;
INSERT INTO indexed SELECT g, g FROM generate_series(1, 9) g;
INSERT INTO index_only SELECT g, g FROM generate_series(1, 9) g;
--! refused => mute.*REPLICA IDENTITY
--! job exclude_tables=mute snapshot_split_size=2
--! ignore mute
--! equal
UPDATE whole SET n = 1 WHERE id < 3; UPDATE whole SET id = -id WHERE id > 7; DELETE FROM whole WHERE id = 5;
UPDATE indexed SET id = -id WHERE id < 3; UPDATE indexed SET code = 'x' || code WHERE id > 7; DELETE FROM indexed WHERE id = 5;
UPDATE index_only SET code = 'x' || code WHERE n > 7; DELETE FROM index_only WHERE n = 5;
--! equal
