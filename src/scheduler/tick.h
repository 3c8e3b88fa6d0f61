#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "scheduler/job.h"

namespace millrace {

inline constexpr std::size_t kSplitBatchSize = 100;
inline constexpr std::size_t kSplitsAheadMax = 512;
inline constexpr Duration kRoundLength = std::chrono::seconds(1);
inline constexpr Duration kStallTimeout = std::chrono::seconds(120);

// What to do for a job now. Every edit so far must be durable before any of `work` starts, except
// that only a turn of the log waits for the records of copied chunks.
struct Plan {
  std::vector<Work> work;
  bool yield_log = false;            // ask the log's turn to end; and the one in `work`, if any
  bool stalled = false;              // cancel the session
  bool finish = false;               // all is copied and nothing is to be followed
  Instant wake_at = Instant::max();  // tick again by then, even if nothing happens
};

// The scheduler's decisions, with no clock, I/O or lock. `copying_jobs` share the memory for
// chunks.
//
// While there are chunks, a job goes in rounds: a turn of the log, then chunks in parallel for
// about a second. The two never overlap, because a change applied between a chunk's read and its
// commit would be overwritten by the older row.
Plan tick(const Job& job, Instant now, std::int64_t copying_jobs);

// The rate limit's `next_chunk_at` once this many rows are read. Negative rows are a refund.
Instant after_reading(const JobOptions& options, Instant next_chunk_at, Instant now,
                      std::int64_t rows);

}  // namespace millrace
