-- A parent and its heir arrive each on its own. An heir that is left out stays writable.
CREATE TABLE parent (id int PRIMARY KEY, v text);
CREATE TABLE heir (extra int, PRIMARY KEY (id)) INHERITS (parent);
CREATE TABLE keyless_heir () INHERITS (parent);
INSERT INTO parent VALUES (1, 'parent');
INSERT INTO heir VALUES (1, 'heir', 7), (2, 'heir', 8);
INSERT INTO keyless_heir VALUES (3, 'keyless');
--! job exclude_tables=keyless_heir
--! equal parent heir
UPDATE parent SET v = upper(v);
--! equal parent heir
TRUNCATE ONLY parent;
--! equal parent heir
