#include "replication/chunk_copy.h"

#include <utility>

#include "platform/failpoint.h"

namespace millrace {

void upsert_all(DestinationTransaction& transaction, const FollowedTable& table,
                const RowBatch& rows) {
  transaction.upsert(table, {rows, rows.indexes()});
}

ChunkOutcome copy_chunk(const CopyChunk& chunk, Source& source, Destination& destination,
                        RowBatch& buffer, TaskControl& control,
                        const std::function<void()>& written) {
  const FollowedTable& table = *chunk.table;
  const Scan scan{table.schema, table.find_copy(chunk.generation)->partition};
  buffer.reset(table.schema.columns.size());
  const ChunkRead read = source.read_chunk(scan, chunk.split.range, chunk.limits, buffer);
  control.beat();

  ChunkOutcome outcome{.rows = static_cast<std::int64_t>(buffer.size()),
                       .bytes = static_cast<std::int64_t>(buffer.data_bytes()),
                       .watermark = read.watermark};
  if (buffer.empty()) return outcome;
  if (read.stopped_at_limit) {
    Key last = buffer[buffer.size() - 1].pick(table.schema.key);
    if (last != chunk.split.range.through) outcome.stopped_at = std::move(last);
  }
  const auto transaction = destination.begin_chunk([&] { control.beat(); });
  if (table.audit) {
    transaction->audit_rows(table, {buffer, buffer.indexes()});
  } else {
    upsert_all(*transaction, table, buffer);
  }
  transaction->raise_watermark(read.watermark);
  failpoint("job.chunk-written");
  outcome.commits = transaction->commit_chunk(written);
  failpoint("job.chunk-committed");
  return outcome;
}

}  // namespace millrace
