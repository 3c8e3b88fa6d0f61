#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "core/gtid_set.h"

namespace millrace {

// A place between two transactions in a source's log.
struct LogPosition {
  std::string server;  // whose log this is; empty if only `gtids` is known
  // Tells apart logs of that server whose offsets could be confused: PostgreSQL's timeline, or when
  // a binlog file was begun. 0 if it is not known.
  std::uint32_t timeline = 0;
  std::uint64_t offset = 0;
  std::string file;  // where the log is a series of files
  // Every transaction before this place, where the source names them.
  std::optional<GtidSet> gtids;
  // Transactions before this place whose outcome is still open, and where their changes are kept.
  std::map<std::string, std::string> prepared;

  bool operator==(const LogPosition&) const = default;

  // Whether everything before `other` is known to be before this position too.
  bool covers(const LogPosition& other) const;
};

// Moves `highest` up to `position`, unless it is there already.
inline void raise_to(std::optional<LogPosition>& highest, const LogPosition& position) {
  if (!highest || !highest->covers(position)) highest = position;
}

}  // namespace millrace
