-- A row above 16 MB spans several packets, in a chunk and in the log.
--! options --max-allowed-packet=128M
CREATE TABLE t (id int PRIMARY KEY, n int, body longtext);
INSERT INTO t VALUES (1, 0, REPEAT('0123456789é', 1500000));
--! job
--! equal
UPDATE t SET n = 1, body = CONCAT('<', body, '>'); INSERT INTO t VALUES (2, 0, 'small');
--! equal
