-- FINISH waits for the last change, and lists what was not copied.
CREATE TABLE t (id int PRIMARY KEY, v varchar(9) DEFAULT 'it''s', KEY by_v (v));
INSERT INTO t (id) SELECT g FROM series.numbers;
--! job
INSERT INTO t VALUES (0, 'last');
--! sql FINISH JOB j => t\|t\|DEFAULT\|v\|.* SET DEFAULT 'it''s'; t\|t\|INDEX\|by_v\|CREATE INDEX "by_v" ON .*"t" \("v"\)
--! sql SELECT Status FROM jobs() => FINISHED
--! equal
