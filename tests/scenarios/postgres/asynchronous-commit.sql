-- WAIT FOR covers a commit that readers see but the source has not yet flushed.
CREATE TABLE t (id int PRIMARY KEY);
--! job
--! equal
SET synchronous_commit = off;
INSERT INTO t VALUES (1);
--! equal
INSERT INTO t VALUES (2);
--! equal
