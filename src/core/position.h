#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace millrace {

// A place between two transactions in a source's log.
struct LogPosition {
  std::string server;          // whose log this is
  std::uint32_t timeline = 0;  // which branch of that server's history, where it has branches
  std::uint64_t offset = 0;

  bool operator==(const LogPosition&) const = default;

  // Whether everything before `other` is before this position too.
  bool covers(const LogPosition& other) const { return offset >= other.offset; }
};

// Moves `highest` up to `position`, unless it is there already.
inline void raise_to(std::optional<LogPosition>& highest, const LogPosition& position) {
  if (!highest || !highest->covers(position)) highest = position;
}

}  // namespace millrace
