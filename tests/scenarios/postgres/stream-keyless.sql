-- With no key in the source, each of several equal rows counts, in both kinds of target.
--! needs to-embedded
CREATE TABLE t (k int, v text, secret text, big text);
ALTER TABLE t REPLICA IDENTITY FULL, ALTER big SET STORAGE EXTERNAL;
INSERT INTO t VALUES (1, 'a', 'x', NULL), (1, 'a', 'y', NULL), (2, 'b', 'x', repeat('n', 5000)), (3, NULL, 'x', NULL), (-1, 'out', 'x', NULL);
--! sql CREATE DATABASE replica ;; CREATE TABLE replica.keyed (k int PRIMARY KEY, v text, size int)
--! sql CREATE JOB j ON STREAMING DO INSERT INTO replica.keyed SELECT k, v, length(big) FROM cdc_stream({stream}, 'table' = 't', 'table.t.exclude_columns' = 'secret') WHERE k > 0
--! sql CREATE JOB f ON STREAMING DO INSERT INTO replica.feed SELECT k, v FROM cdc_stream({stream}, 'table' = 't', 'table.t.exclude_columns' = 'secret') WHERE k > 0
--! sql WAIT FOR JOB j TIMEOUT 60 ;; WAIT FOR JOB f TIMEOUT 60
--! replica SELECT k, ifnull(v, '-') FROM keyed ORDER BY k => 1\|a; 2\|b; 3\|-
--! replica SELECT k, count(*) FROM feed GROUP BY k ORDER BY k => 1\|2; 2\|1; 3\|1
--! replica SELECT count(*) FROM sqlite_schema WHERE sql LIKE '%"secret"%' => 0

-- One of two equal rows goes, and two rows give the key 2.
DELETE FROM t WHERE secret = 'y';
INSERT INTO t VALUES (2, 'later', 'x', NULL);
--! kill
UPDATE t SET k = -3 WHERE k = 3;
UPDATE t SET secret = 'z' WHERE k = 1;
--! start
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT k, v FROM keyed ORDER BY k => 1\|a; 2\|later
DELETE FROM t WHERE v = 'later';
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT v, size FROM keyed WHERE k = 2 => b\|5000
UPDATE t SET v = 'c' WHERE k = 2;
--! sql WAIT FOR JOB j TIMEOUT 60 ;; WAIT FOR JOB f TIMEOUT 60
--! replica SELECT k, v, ifnull(size, 0) FROM keyed ORDER BY k => 1\|a\|0; 2\|c\|5000
--! replica SELECT k, v FROM feed WHERE rowid > 4 ORDER BY rowid => 2\|later; 1\|a; 2\|c

-- Neither a comparison nor a new copy repeats a row. The copy brings one more equal row.
--! sql VERIFY JOB j => t\|OK\|4\|0\|0\|0\|.*
--! sql VERIFY JOB f REPAIR => t\|OK\|4\|0\|0\|0\|.*
--! sql PAUSE JOB f
INSERT INTO t VALUES (1, 'a', 'x', NULL);
--! sql RESYNC JOB f ;; RESYNC JOB j TABLE t
--! kill
--! start
--! sql WAIT FOR JOB j TIMEOUT 60 ;; WAIT FOR JOB f TIMEOUT 60
--! replica SELECT k, v FROM feed WHERE rowid > 7 => 1\|a
DELETE FROM t WHERE secret = 'z';
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT k, v FROM keyed ORDER BY k => 1\|a; 2\|c
DELETE FROM t WHERE k = 1;
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT k, v FROM keyed => 2\|c

-- A column that the statement does not read makes no row new.
ALTER TABLE t ALTER big TYPE text USING big || 'x';
--! sql WAIT FOR JOB j TIMEOUT 60 ;; WAIT FOR JOB f TIMEOUT 60
--! replica SELECT k, v FROM feed WHERE rowid > 7 => 1\|a
--! replica SELECT size FROM keyed => 5001

TRUNCATE t;
INSERT INTO t VALUES (4, 'd', 'x', NULL);
--! sql WAIT FOR JOB j TIMEOUT 60 ;; WAIT FOR JOB f TIMEOUT 60
--! replica SELECT k, v FROM keyed => 4\|d
--! replica SELECT k, v FROM feed WHERE rowid > 7 ORDER BY rowid => 1\|a; 4\|d

-- A key comes and goes.
ALTER TABLE t ADD PRIMARY KEY (k);
--! sql WAIT FOR JOB j TIMEOUT 60 ;; WAIT FOR JOB f TIMEOUT 60
ALTER TABLE t DROP CONSTRAINT t_pkey;
INSERT INTO t SELECT * FROM t;
--! sql WAIT FOR JOB j TIMEOUT 60 ;; WAIT FOR JOB f TIMEOUT 60
DELETE FROM t WHERE ctid = (SELECT ctid FROM t LIMIT 1);
--! sql WAIT FOR JOB j TIMEOUT 60 ;; WAIT FOR JOB f TIMEOUT 60
--! replica SELECT k, v FROM keyed => 4\|d
--! replica SELECT count(*) FROM feed WHERE k = 4 => 2
