#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/schema.h"

namespace millrace::postgres {

// How a type prints, as far as decoding it needs to know.
struct Shape {
  // The letters are a stored format.
  enum class Kind : char {
    kBoolean = 'b',
    kInteger = 'i',
    kNumeric = 'n',
    kFloat = 'f',
    kDouble = 'd',
    kBytea = 'x',
    kTimestamp = 's',
    kTimestampTz = 'z',
    kJson = 'j',
    kText = 't',
    kArray = 'a',
    kComposite = 'c',
  };

  Kind kind = Kind::kText;
  char delimiter = ',';      // between an array's elements
  std::string field_name;    // within a composite
  std::vector<Shape> parts;  // an array's element, or a composite's fields
  bool operator==(const Shape&) const = default;
};

// What Column::encoding holds for PostgreSQL.
struct Encoding {
  std::uint32_t type_oid = 0;
  std::int32_t type_modifier = -1;
  Shape shape;
  // The built-in type that holds the same values, on any server. It is "json" for an array that no
  // built-in array type can hold.
  std::string portable_type;

  static Encoding of(const Column& column);
  std::string to_string() const;
};

}  // namespace millrace::postgres
