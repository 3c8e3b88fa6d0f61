-- The job copies to a consistent point and finishes.
CREATE TABLE t (id int PRIMARY KEY);
INSERT INTO t SELECT g FROM series.numbers;
--! job offset=snapshot snapshot_split_size=100
--! until SELECT Status FROM jobs() => FINISHED
--! equal
