#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "connectors/iceberg/table.h"

namespace millrace::iceberg {

// The snapshots that had been superseded before `cutoff`, and that no tag or other branch needs.
std::vector<std::int64_t> expired_snapshots(const Table& table, UnixMillis cutoff);
// The earliest later cutoff that would give more. Nothing if none would.
std::optional<UnixMillis> next_cutoff(const Table& table, UnixMillis cutoff);
// The update that expires them.
Json removal_of(const std::vector<std::int64_t>& snapshots);

// Removes the files that we wrote and that no snapshot has, but for those named in `kept`.
//
// Call it only straight after a commit of our own. An earlier one whose outcome is unknown can then
// no longer land, and bring back a file that is gone.
void remove_orphans(const Table& table, std::set<std::string, std::less<>> kept,
                    const Patience& patience, const std::function<void()>& working);

}  // namespace millrace::iceberg
