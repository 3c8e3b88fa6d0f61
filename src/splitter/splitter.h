#pragma once

#include <cstdint>
#include <vector>

#include "core/source.h"
#include "core/split.h"
#include "platform/clock.h"

namespace millrace {

struct SplitRequest {
  SplitProgress progress;
  std::int64_t rows_per_split = 1;
  std::size_t splits_max = 1;
  // The batch ends early once this has passed, so that copying need not wait for a whole one.
  Instant deadline = Instant::max();
};

struct SplitBatch {
  std::vector<Split> splits;  // at least one
  SplitProgress progress;     // for the next request
};

// Cuts the next splits of a table. It keeps no state, so any worker may go on after any crash.
//
// The splits of successive batches meet end to end, the first and the last being open. They
// therefore cover every key exactly once, however the table changes between requests.
SplitBatch cut_splits(Source& source, const Scan& scan, const SplitRequest& request,
                      const Clock& clock);

}  // namespace millrace
