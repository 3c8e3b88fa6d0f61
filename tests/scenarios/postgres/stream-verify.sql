-- VERIFY finds what another program did to a target, whose key need not be the source's.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY, k int, v text);
INSERT INTO t VALUES (1, 1, '01'), (2, 1, '02'), (3, 2, '03'), (4, 3, '04'), (5, 4, NULL), (6, 0, '06');
--! sql CREATE DATABASE IF NOT EXISTS replica ;; CREATE TABLE replica.latest (k varchar(9) PRIMARY KEY, v int)
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.latest SELECT k, v FROM cdc_stream({stream}, 'table' = 't') WHERE k > 0
--! sql WAIT FOR JOB j TIMEOUT 60
UPDATE t SET v = '07' WHERE id = 1;
--! sql WAIT FOR JOB j TIMEOUT 60 ;; VERIFY JOB j => t\|OK\|6\|0\|0\|0\|\|public
--! replica DELETE FROM latest WHERE k = '1'; UPDATE latest SET v = NULL WHERE k = '2'; INSERT INTO latest VALUES ('0', 6)
--! sql VERIFY JOB j => t\|DIFFERENT\|6\|1\|1\|1\|1; 0; 2\|public
--! sql VERIFY JOB j REPAIR => t\|REPAIRED\|6\|1\|1\|1\|.*
--! sql VERIFY JOB j => t\|OK\|6\|0\|0\|0\|\|public
--! replica SELECT k, v FROM latest ORDER BY k => 1\|[27]; 2\|3; 3\|4; 4\|.*
