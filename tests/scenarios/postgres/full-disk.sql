-- The disk fills during the copy and again under the log. The job waits, and loses nothing.
--! needs to-embedded
CREATE TABLE t (id int PRIMARY KEY, body text);
INSERT INTO t SELECT g, repeat(md5(g::text), 30) FROM generate_series(1, 8000) g;
--! disk 2
--! job snapshot_split_size=500
--! until SELECT Status, Health, ErrorMsg ->> 'reason' FROM jobs() => PAUSED\|RETRYING\|DISK_FULL
--! disk unlimited
--! equal
--! disk 2
UPDATE t SET body = upper(body);
--! until SELECT ErrorMsg ->> 'reason' FROM jobs() => DISK_FULL
--! disk unlimited
--! equal
