-- A child may spell its parent's key in any way that the collation takes for equal.
--! also to-postgres
CREATE TABLE word (w varchar(20) COLLATE utf8mb4_unicode_ci PRIMARY KEY);
CREATE TABLE mention (id int PRIMARY KEY, w varchar(20) COLLATE utf8mb4_unicode_ci, FOREIGN KEY (w) REFERENCES word (w) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE god (name varchar(20) COLLATE utf8mb4_roman_ci PRIMARY KEY);
CREATE TABLE temple (id int PRIMARY KEY, name varchar(20) COLLATE utf8mb4_roman_ci, FOREIGN KEY (name) REFERENCES god (name) ON DELETE SET NULL);
INSERT INTO word VALUES ('cafe'), ('Straße'), ('naive'), ('ねこ'), ('stays');
INSERT INTO mention VALUES (1, 'café'), (2, 'CAFÈ '), (3, 'strasse'), (4, 'ネコ'), (5, 'stáys');
INSERT INTO god VALUES ('Iuno'); INSERT INTO temple VALUES (1, 'Juno');
--! job
--! equal
DELETE FROM word WHERE w = 'cafe'; DELETE FROM god;
--! equal
INSERT INTO mention VALUES (6, 'naïve'); UPDATE word SET w = 'simple' WHERE w = 'naive';
--! equal
DELETE FROM word WHERE w IN ('Straße', 'ねこ');
--! equal
--! sql SELECT count(*) FROM job_tables() WHERE Note LIKE '%again%' => 0
