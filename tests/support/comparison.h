#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/sql_client.h"

namespace millrace::harness {

// Says which spellings of a value count as the same value.
enum class Kind : std::uint8_t {
  kExact,    // none
  kDecimal,  // 1.50, 1.5 and 15e-1
  kFloat,    // those that give the same 32 bits
  kDouble,   // those that give the same 64 bits
  kUtc,      // with and without +00
  kClock,    // with and without zeros at the end of the fraction
  kJson,     // white space, escapes and the spelling of numbers
};

struct SourceColumn {
  std::string name;
  Kind kind = Kind::kExact;
  std::string type;   // on PostgreSQL: the name of its base type, or "array"
  int modifier = -1;  // on PostgreSQL: its length or precision, encoded
};

// The one spelling of this value.
std::string canonical(Kind kind, const std::string& value);

// Compares two bags of rows, value for value. Empty if they are equal; else says how they differ.
std::string difference(const std::vector<SourceColumn>& columns, const Rows& source,
                       const Rows& copy);

}  // namespace millrace::harness
