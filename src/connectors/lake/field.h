#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/schema.h"

namespace millrace::lake {

// A column of a lake table, or a part of one. Files know it by its id, whatever it is called now.
struct Field {
  enum class Kind : std::uint8_t {
    kBoolean,
    kInt,
    kLong,
    kFloat,
    kDouble,
    kDecimal,
    kDate,
    kTime,
    kTimestamp,
    kTimestampTz,
    kUuid,
    kString,
    kBinary,
    kList,
    kMap,
    kStruct,
    kOther,  // cannot be read
  };

  int id = 0;
  std::string name;
  Kind kind = Kind::kString;
  bool required = false;
  int precision =
      0;  // a decimal's digits, a timestamp's beyond six, or the bytes of a fixed binary
  int scale = 0;
  std::vector<Field> children;  // a list's element; a map's key and value; a struct's fields
  std::string other_type;       // as the table spells it
  bool operator==(const Field&) const = default;

  bool is_nested() const {
    return kind == Kind::kList || kind == Kind::kMap || kind == Kind::kStruct;
  }
  bool has_nanoseconds() const {
    return (kind == Kind::kTimestamp || kind == Kind::kTimestampTz) && precision > 0;
  }
};

using Fields = std::vector<Field>;

// Null if there is none. Neither looks inside.
const Field* find_field(const Fields& fields, int id);
const Field* find_field(const Fields& fields, std::string_view name);

// Whether values that were written as `from` read exactly as `to`, by the lakes' rules.
bool can_promote(const Field& from, const Field& to);

// As a query sees it. A nested value is JSON.
Column column_of(const Field& field);

}  // namespace millrace::lake
