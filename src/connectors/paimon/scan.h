#pragma once

#include <memory>
#include <vector>

#include "connectors/paimon/snapshot.h"

namespace millrace::paimon {

// `files` owns those of the splits.
std::unique_ptr<RowCursor> scan_splits(std::shared_ptr<const Snapshot> snapshot, LiveFiles files,
                                       std::vector<Split> splits, const ScanRequest& request);

}  // namespace millrace::paimon
