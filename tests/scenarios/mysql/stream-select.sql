-- On its own, the SELECT reads from an offset to the present, and can do so again.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY, v int);
INSERT INTO t VALUES (1, 1); UPDATE t SET v = 2; DELETE FROM t;
--! sql SELECT id, v FROM cdc_stream({stream}, 'table' = 't', 'offset' = 'earliest') => 1\|1; 1\|2
--! sql SELECT id, __DORIS_DELETE_SIGN__ FROM cdc_stream({stream}, 'table' = 't', 'offset' = 'earliest', 'include_delete_sign' = 'true') => 1\|0; 1\|0; 1\|1
