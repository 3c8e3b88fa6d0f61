-- Rows that a target had beforehand outlive the source's columns that the statement does not read.
--! needs to-embedded
CREATE TABLE t (k int, v text, unread int);
ALTER TABLE t REPLICA IDENTITY FULL;
INSERT INTO t VALUES (1, 'a', 0);
CREATE TABLE older (k int PRIMARY KEY, v text);
INSERT INTO older VALUES (9, 'older');
--! sql CREATE JOB first ON STREAMING DO INSERT INTO replica.keyed SELECT k, v FROM cdc_stream({stream}, 'table' = 'older')
--! sql WAIT FOR JOB first TIMEOUT 60 ;; DROP JOB first
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.keyed SELECT k, v FROM cdc_stream({stream}, 'table' = 't', 'existing_tables' = 'merge')
--! sql WAIT FOR JOB j TIMEOUT 60
ALTER TABLE t DROP unread;
INSERT INTO t VALUES (2, 'b');
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT k, v FROM keyed ORDER BY k => 1\|a; 2\|b; 9\|older
