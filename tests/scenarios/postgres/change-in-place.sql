-- A wrong value planted in the copy outlives each change, so none of them copied the table.
--! also to-postgres
CREATE TABLE t (id int PRIMARY KEY, mark int, n int, word varchar(5), price decimal(6,2), gone int);
INSERT INTO t SELECT g, 0, g, 'w', 1.25, g FROM generate_series(1, 20) g;
--! job
--! equal
--! replica UPDATE t SET mark = -1 WHERE id = 1
ALTER TABLE t ADD plain int, ADD tag varchar(9) NOT NULL DEFAULT 'x', ADD seven int DEFAULT 7;
INSERT INTO t VALUES (21, 0, 0, 'w', 2.5, 0, 1, 'y', 8);
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT mark, plain, tag, seven FROM t WHERE id = 1 => -1\|NULL\|x\|7
ALTER TABLE t DROP gone;
--! sql WAIT FOR JOB j TIMEOUT 60
ALTER TABLE t RENAME COLUMN word TO label;
UPDATE t SET label = 'new' WHERE id = 2;
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT mark, label FROM t WHERE id <= 2 ORDER BY id => -1\|w; 0\|new
ALTER TABLE t ALTER label TYPE varchar(50), ALTER price TYPE decimal(12,2);
UPDATE t SET label = 'longer than before', price = 1234567890.25 WHERE id = 3;
--! sql WAIT FOR JOB j TIMEOUT 60
CREATE INDEX by_n ON t (n);
COMMENT ON TABLE t IS 'orders';
ALTER TABLE t ALTER seven SET DEFAULT 9;
INSERT INTO t (id) VALUES (22);
--! sql WAIT FOR JOB j TIMEOUT 60
--! replica SELECT mark, seven FROM t WHERE id = 1 => -1\|7
--! sql VERIFY JOB j REPAIR => t\|REPAIRED\|22\|0\|0\|1\|.*
--! equal
