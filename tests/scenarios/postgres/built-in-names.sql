-- SQLite has tables of these names built in, which a copy hides.
--! needs to-embedded
CREATE TABLE dbstat (id int PRIMARY KEY);
CREATE TABLE pragma_optimize (id int PRIMARY KEY);
INSERT INTO dbstat VALUES (1);
--! job
--! equal
INSERT INTO pragma_optimize VALUES (2);
--! equal
