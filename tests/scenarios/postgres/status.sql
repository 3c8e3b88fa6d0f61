-- Lag is 0 on an idle source, and grows while the job is paused.
CREATE TABLE t (id int PRIMARY KEY);
INSERT INTO t SELECT generate_series(1, 300);
--! sql CREATE JOB j ON STREAMING COMMENT 'for reports' FROM POSTGRES ({login}, 'snapshot_split_size' = '2') TO DATABASE {target}
--! equal
--! until SELECT Health, LagBytes, Comment, LoadStatistic ->> 'scannedRows' FROM jobs() => OK\|0\|for reports\|300
--! sql SELECT count(*) FROM tasks() WHERE Status = 'SUCCESS' => 9\d|100
--! sql SELECT ChunksDone = ChunksKnown, RowsCopied, SourceSchema FROM job_tables() => 1\|300\|public
--! sql SELECT key FROM __internal_schema.streaming_job_meta m, json_each(m.chunk_list, '$[0]') ORDER BY 1 => highWatermark; splitEnd; splitId; splitKey; splitStart; tableId
--! sql PAUSE JOB j
INSERT INTO t SELECT generate_series(301, 5000);
--! until SELECT Health, ErrorMsg ->> 'code', LagBytes > 100000, RetainedBytes > 100000 FROM jobs() => STOPPED\|MANUAL_PAUSE_ERR\|1\|1
--! sql RESUME JOB j
--! equal
--! until SELECT LagBytes, CurrentOffset ->> 'splitId' FROM jobs() => 0\|binlog-split
