-- GTIDs are turned on, and off again, under a running job.
--! needs mysql
--! options --gtid-mode=OFF --enforce-gtid-consistency=ON
CREATE TABLE t (id int PRIMARY KEY);
--! job
--! equal
INSERT INTO t VALUES (1); SET GLOBAL gtid_mode = OFF_PERMISSIVE;
INSERT INTO t VALUES (2); SET GLOBAL gtid_mode = ON_PERMISSIVE;
INSERT INTO t VALUES (3); SET GLOBAL gtid_mode = ON;
--! equal
--! cut
INSERT INTO t VALUES (4);
--! equal
SET GLOBAL gtid_mode = ON_PERMISSIVE; SET GLOBAL gtid_mode = OFF_PERMISSIVE;
INSERT INTO t VALUES (5);
--! equal
--! cut
SET GLOBAL gtid_mode = OFF; INSERT INTO t VALUES (6);
--! equal
