-- With no key in the source, each of several equal rows counts, in a query and in both kinds of target.
--! needs to-embedded
CREATE TABLE t (k int, v varchar(9));
INSERT INTO t VALUES (1, 'a'), (1, 'a'), (2, NULL);
UPDATE t SET v = 'b' WHERE k = 2;
--! sql SELECT k, ifnull(v, '-'), __DORIS_DELETE_SIGN__ FROM cdc_stream({stream}, 'table' = 't', 'offset' = 'earliest', 'include_delete_sign' = 'true') => 1\|a\|0; 1\|a\|0; 2\|-\|0; 2\|-\|1; 2\|b\|0
--! sql CREATE DATABASE replica ;; CREATE TABLE replica.keyed (k int PRIMARY KEY, v varchar(9))
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.keyed SELECT k, v FROM cdc_stream({stream}, 'table' = 't')
--! sql CREATE JOB f ON STREAMING DO INSERT INTO replica.feed SELECT k, v FROM cdc_stream({stream}, 'table' = 't')
--! sql WAIT FOR JOB j TIMEOUT 60 ;; WAIT FOR JOB f TIMEOUT 60
DELETE FROM t WHERE k = 1 LIMIT 1;
INSERT INTO t VALUES (2, 'later');
--! kill
INSERT INTO t VALUES (3, 'c'), (3, 'c');
--! start
--! sql WAIT FOR JOB j TIMEOUT 60 ;; WAIT FOR JOB f TIMEOUT 60
--! replica SELECT k, v FROM keyed ORDER BY k => 1\|a; 2\|later; 3\|c
--! replica SELECT k, v FROM feed ORDER BY k, v => 1\|a; 1\|a; 2\|b; 2\|later; 3\|c; 3\|c

-- The rows are still told apart when the columns move.
ALTER TABLE t ADD first_one int DEFAULT 7 FIRST;
DELETE FROM t WHERE v = 'later' OR k = 1;
--! sql WAIT FOR JOB j TIMEOUT 60 ;; WAIT FOR JOB f TIMEOUT 60
--! replica SELECT k, v FROM keyed ORDER BY k => 2\|b; 3\|c
--! sql VERIFY JOB j => t\|OK\|3\|0\|0\|0\|.*

-- An insert that lacks a column is found by a new copy.
SET binlog_row_image = 'MINIMAL';
INSERT INTO t (k, v) VALUES (3, 'c');
SET binlog_row_image = 'FULL';
--! sql WAIT FOR JOB j TIMEOUT 60 ;; WAIT FOR JOB f TIMEOUT 60
--! replica SELECT count(*), sum(k = 3) FROM feed => 7\|3
DELETE FROM t WHERE k = 3 LIMIT 2;
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT k, v FROM keyed ORDER BY k => 2\|b; 3\|c

TRUNCATE t;
--! sql WAIT FOR JOB j TIMEOUT 60 ;; WAIT FOR JOB f TIMEOUT 60
--! replica SELECT (SELECT count(*) FROM keyed), count(*) FROM feed => 0\|7
