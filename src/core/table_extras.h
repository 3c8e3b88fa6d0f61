#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/schema.h"

namespace millrace {

// A part of a table's definition that a copy does not get. Names and strings in `clause` are quoted
// as standard SQL has it; functions and operators are the source's.
struct TableExtra {
  // In an order in which they can be made. Each comment says what `clause` holds.
  enum class Kind : std::uint8_t {
    kNotNull,      // nothing
    kDefault,      // the expression
    kCounter,      // the options of a sequence that goes on where the source's is
    kIndex,        // what follows the table's name in CREATE INDEX
    kUniqueIndex,  // likewise
    kConstraint,   // what follows the name in ADD CONSTRAINT
    kForeignKey,   // what follows the parent's columns, such as ON DELETE CASCADE
    kOther,        // the source's own words, which no other database would take
  };

  Kind kind = Kind::kOther;
  std::string name;                  // its own, or else its column's
  std::vector<std::string> columns;  // all that it depends on
  std::string clause;
  TableName parent;  // of a foreign key
  std::vector<std::string> parent_columns;
};

struct TableExtras {
  std::vector<TableExtra> parts;                 // without the key that the table is followed by
  std::map<std::string, std::int64_t> counters;  // by column, the last value given out
  std::vector<std::string> warnings;
};

}  // namespace millrace
