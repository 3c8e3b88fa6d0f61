-- Splits are cut in batches after CREATE returns; a restart carries on and does not start again.
CREATE TABLE words (k text PRIMARY KEY, n int);
INSERT INTO words SELECT md5(g::text) || '''"\', g FROM generate_series(1, 6000) g;
--! job snapshot_split_size=4 snapshot_max_rows_per_second=600
--! until SELECT ChunksDone >= 300 AND State = 'COPYING' FROM job_tables() => 1
--! sql SELECT json_array_length(chunk_list) BETWEEN 300 AND 1400 FROM __internal_schema.streaming_job_meta WHERE table_name = 'words' => 1
--! kill
--! start
--! sql SELECT ChunksDone >= 300 FROM job_tables() => 1
--! equal
--! sql SELECT RowsCopied FROM job_tables() => 6000
