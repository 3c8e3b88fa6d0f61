-- Keys beyond the signed range, zero dates and negative times.
--! needs to-embedded
SET sql_mode = '';
CREATE TABLE t (id bigint unsigned PRIMARY KEY, d datetime(3) NOT NULL, tm time(2), ts timestamp NULL);
INSERT INTO t VALUES (0, '0000-00-00', '-838:59:59', 0), (9223372036854775807, '2021-00-00', '-00:00:00.01', NULL), (9223372036854775808, '1970-01-01', '100:00:00.5', NULL), (18446744073709551614, '9999-12-31', '00:00:00', NULL), (18446744073709551615, '2000-01-01', NULL, NULL);
--! job snapshot_split_size=2
--! equal
UPDATE t SET id = id + 1 WHERE id = 0;
UPDATE t SET ts = '2001-02-03 04:05:06' WHERE id > 1;
DELETE FROM t WHERE id = 18446744073709551614;
--! equal
