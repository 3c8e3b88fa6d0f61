#pragma once

#include <cstdint>
#include <optional>

#include "core/destination.h"
#include "core/source.h"

namespace millrace {

struct CopyChunk {
  TablePtr table;
  std::int64_t generation = 0;
  Split split;
  ChunkLimits limits;
};

struct ChunkOutcome {
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  LogPosition watermark;
  // Set if the split was too large: the keys above this one are still to be copied.
  std::optional<Key> stopped_at;
  std::int64_t commits = 0;  // the destination's count; 0 if there was nothing to write
};

// Reads a chunk whole, then writes it in one commit. So the source's transaction does not wait for
// the destination, nor the destination's for the source; other chunks overlap with both halves.
// The caller must hold the log until this returns. Doing a chunk twice does no harm.
// `written` is for DestinationTransaction::commit_chunk.
ChunkOutcome copy_chunk(const CopyChunk& chunk, Source& source, Destination& destination,
                        RowBatch& buffer, TaskControl& control,
                        const std::function<void()>& written);

// Upserts every row of the batch.
void upsert_all(DestinationTransaction& transaction, const FollowedTable& table,
                const RowBatch& rows);

}  // namespace millrace
