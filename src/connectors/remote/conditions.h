#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/table_provider.h"

namespace millrace::remote {

// How a server writes constants.
struct Literals {
  std::string (*text)(std::string_view utf8);
  std::string (*bytes)(std::string_view bytes);
  std::string (*real)(double finite);
};

// How one column can be tested on the server.
struct Comparand {
  enum class Kind : std::uint8_t {
    kOpaque,       // only for NULL
    kExact,        // an integer or a decimal that is always stored as a number
    kLongInteger,  // stored as text beyond 64 bits
    kLongDecimal,  // stored as text where a double would lose digits
    kReal,
    kText,
    kUuid,
    kBytes,
    kDate,
    kTimestamp,
  };

  std::string name;  // SQL that is NULL exactly when the column is
  Kind kind = Kind::kOpaque;
  // SQL that the server orders as we order the stored values. Text may have none.
  std::string ordered;
  // Of text: SQL that equals at least the identical strings, and can use an index. Optional.
  std::string indexed;
  // Whether those two can be compared with ASCII alone.
  bool ordered_needs_ascii = false;
  bool indexed_needs_ascii = false;
  // Of dates and timestamps: the years of the constants that the server compares correctly, and
  // whether it has years BC or of five digits, which do not sort as their text does.
  int first_year = 1000;
  int last_year = 9998;
  bool has_odd_years = false;
};

// The kind for a decimal of this type.
Comparand::Kind decimal_kind(const ColumnType& type);

// Whether a server can be sent this in quotes.
bool is_sendable(std::string_view text);

// SQL that holds for every row that passes the filter, and perhaps for others. Empty if there is
// none that we can vouch for.
std::string condition_for(const Filter& filter, const Comparand& column, const Literals& literals);

}  // namespace millrace::remote
