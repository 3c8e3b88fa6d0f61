#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/schema.h"
#include "core/value.h"

// How typed columns and their values are kept in a SQLite file. See docs/formats.md.
namespace millrace::sqlite {

// The type to declare. It names the kind, and its affinity converts none of our values but -0.0.
std::string declared_type(const ColumnType& type);

// The type that a declaration means, ours or anyone's. Nothing for an untyped column.
std::optional<ColumnType> parse_declared_type(std::string_view declared);

// INTEGER affinity stores and compares as NUMERIC does.
enum class Affinity : std::uint8_t { kNone, kText, kNumeric, kReal };

// By the rules of "Datatypes In SQLite".
Affinity affinity_of(std::string_view declared);

// The stored form of a decimal: a number if that loses no digit, else the same text.
ValueView stored_decimal(std::string_view text);

// The stored form of any value.
inline ValueView stored_value(TypeKind kind, ValueView value) {
  if (kind == TypeKind::kDecimal && value.kind() == ValueKind::kText) {
    return stored_decimal(value.as_string());
  }
  // SQLite would turn NaN into NULL.
  if (value.kind() == ValueKind::kReal && std::isnan(value.as_real()))
    return ValueView::text("NaN");
  return value;
}

}  // namespace millrace::sqlite
