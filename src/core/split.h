#pragma once

#include <compare>
#include <cstdint>
#include <optional>

#include "core/value.h"

namespace millrace {

// The keys above `after`, up to and including `through`, in the source's order.
// A missing bound is open.
struct KeyRange {
  std::optional<Key> after;
  std::optional<Key> through;
  bool operator==(const KeyRange&) const = default;
};

struct SplitId {
  std::int64_t number = 0;  // given by the splitter
  std::int64_t part = 0;    // above 0 for the rest of a split that proved too large
  auto operator<=>(const SplitId&) const = default;
};

// One chunk's share of a table.
struct Split {
  SplitId id;
  KeyRange range;
  bool operator==(const Split&) const = default;
};

// All that the splitter needs to go on cutting a table.
struct SplitProgress {
  std::optional<Key> next_start;
  std::int64_t next_id = 0;
  bool done = false;
  bool operator==(const SplitProgress&) const = default;
};

}  // namespace millrace
