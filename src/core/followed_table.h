#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/position.h"
#include "core/schema.h"

namespace millrace {

using TableId = std::int64_t;

enum class TableState : std::uint8_t {
  kWaiting,     // the log does not carry all its changes yet, so none is applied
  kCopying,     // chunks are being copied, and changes applied
  kCatchingUp,  // copied, but some rows are newer than the applied position
  kLive,        // equal to the source at the applied position
  kNeedsResync,
  kSkipped,
  kDropped,
};

std::string_view to_string(TableState state);

inline bool takes_changes(TableState state) {
  return state == TableState::kCopying || state == TableState::kCatchingUp ||
         state == TableState::kLive;
}

// Whether the table is on its way to being LIVE.
inline bool is_loading(TableState state) {
  return state == TableState::kWaiting || state == TableState::kCopying ||
         state == TableState::kCatchingUp;
}

struct TableSize {
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  bool operator==(const TableSize&) const = default;
};

// One pass over a table, or over one partition of it.
struct Copy {
  std::int64_t generation = 0;  // never used twice in a job
  std::optional<Partition> partition;
  bool admitted = false;  // chunks may be read: they will see all that the log will not bring
  bool operator==(const Copy&) const = default;
};

struct CopyId {
  TableId table = 0;
  std::int64_t generation = 0;
  auto operator<=>(const CopyId&) const = default;
};

// A table of a job, as the destination keeps it beside the rows and in the same commits.
struct FollowedTable {
  TableId id = 0;
  TableSchema schema;  // at the applied position
  std::string target;  // its name in the destination
  TableState state = TableState::kWaiting;
  std::string note;
  std::string destination_note;
  TableSize estimate;
  std::vector<Copy> copies;  // those not finished
  // The table is not LIVE before the applied position covers this.
  std::optional<LogPosition> watermark;
  bool has_target = false;  // the destination's table exists and is this job's
  bool whole = true;        // false if it was never copied, so that older rows may be missing

  bool operator==(const FollowedTable&) const = default;
  const Copy* find_copy(std::int64_t generation) const;
  bool awaits_admission() const;
  // The schema without the partitions that are not admitted. Their changes are dropped, as a
  // WAITING table's are: until the log reaches the moment they were attached, they are other
  // tables.
  TableSchema admitted_schema() const;
};

using TablePtr = std::shared_ptr<const FollowedTable>;

}  // namespace millrace
