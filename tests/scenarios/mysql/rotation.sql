-- The log moves to new files by size and on command, also while the service is down, and a new
-- file may change the checksum.
--! options --max-binlog-size=4096
CREATE TABLE t (id int PRIMARY KEY, body text);
--! job
--! repeat 0.5 INSERT INTO t VALUES ({n}, REPEAT('x', 3000));
--! equal
--! kill
FLUSH BINARY LOGS; FLUSH BINARY LOGS; UPDATE t SET body = 'y';
--! start
SET GLOBAL binlog_checksum = NONE; INSERT INTO t VALUES (-1, 'unchecked');
--! equal
--! cut
SET GLOBAL binlog_checksum = CRC32; INSERT INTO t VALUES (-2, 'checked'); FLUSH BINARY LOGS;
--! equal
