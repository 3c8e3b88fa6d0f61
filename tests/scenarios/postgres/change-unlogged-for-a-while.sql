-- Writes to a table that was UNLOGGED for a while are not in the log. VACUUM FULL hides none.
CREATE TABLE p (id int PRIMARY KEY, v int) PARTITION BY RANGE (id);
CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10);
CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (10) TO (20);
CREATE TABLE narrow (id int PRIMARY KEY, v int);
CREATE TABLE wide (id int PRIMARY KEY, v text);
CREATE TABLE tidied (id int PRIMARY KEY, v text);
INSERT INTO p VALUES (1, 0), (11, 0); INSERT INTO narrow VALUES (1, 0); INSERT INTO wide VALUES (1, ''); INSERT INTO tidied VALUES (1, '');
--! admin CREATE PUBLICATION everything FOR ALL TABLES
--! job publication_name=everything
--! equal p narrow wide tidied
--! replica UPDATE p SET v = -1 WHERE id = 11
--! replica UPDATE tidied SET v = 'planted'
--! kill
ALTER TABLE p1 SET UNLOGGED; UPDATE p1 SET id = 2; ALTER TABLE p1 SET LOGGED;
ALTER TABLE narrow SET UNLOGGED; UPDATE narrow SET v = 1; ALTER TABLE narrow SET LOGGED;
ALTER TABLE wide SET UNLOGGED; UPDATE wide SET v = 'unseen'; ALTER TABLE wide SET LOGGED;
VACUUM FULL tidied;
--! start
--! equal narrow wide
--! replica SELECT id, v FROM p ORDER BY id => 2\|0; 11\|-1
--! replica SELECT v FROM tidied => planted
