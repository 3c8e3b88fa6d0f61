#pragma once

#include <optional>

#include "core/schema.h"
#include "core/value.h"

namespace millrace::sql {

// Settles a result column's type. SQLite declares none for an expression, and lets any column hold
// any value, so the first values have a say.
class ColumnTyping {
 public:
  explicit ColumnTyping(std::optional<ColumnType> declared) : type_(declared) {}

  // Widens the type, if need be, so that it holds `value`.
  void observe(ValueView value);
  ColumnType type() const { return type_.value_or(ColumnType{}); }

 private:
  std::optional<ColumnType> type_;
};

}  // namespace millrace::sql
