#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "connectors/mysql/binlog/event.h"
#include "connectors/mysql/binlog/tokens.h"

namespace millrace::mysql_source {

// What a statement in the binlog does to tables, as far as its outline tells.
struct StatementEffect {
  enum class Kind : std::uint8_t {
    kNone,
    kTruncate,  // `tables`
    kAlter,     // the first of `tables`, by `clauses`; any others have lost or gained rows
    kIndex,     // of `tables` was made or dropped
    kReplace,   // `tables`, or all in `databases`, are gone or are other tables now
    kWrite,     // rows in `databases` may have changed, through triggers and functions too
  };

  Kind kind = Kind::kNone;
  std::vector<TableName> tables;
  std::vector<std::string> databases;
  bool renames = false;           // a kReplace whose `tables` are pairs of an old and a new name
  std::optional<Tokens> clauses;  // points into the query
  std::string dropped_index;      // by a kIndex
};

StatementEffect effect_of(const Query& query);

}  // namespace millrace::mysql_source
