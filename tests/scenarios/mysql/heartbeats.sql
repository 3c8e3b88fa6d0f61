-- An idle job keeps its connection and shows no lag. Its position follows other databases' writes.
CREATE TABLE t (id int PRIMARY KEY);
--! job
--! equal
--! source SELECT count(*) FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%' => 1
--! remember reader SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'
--! sleep 11
--! source SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%' => {reader}
--! sql SELECT Health, LagBytes, LagSeconds, FailedTaskCount FROM jobs() => OK\|0\|0(\.0+)?\|0
FLUSH BINARY LOGS; CREATE TABLE series.t (id int PRIMARY KEY); INSERT INTO series.t VALUES (1);
--! until SELECT CurrentOffset ->> 'file', LagBytes FROM jobs() => binlog\.000002\|0
--! equal
