#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/schema.h"
#include "core/value.h"

namespace millrace::sql {

struct ResultColumn {
  std::string name;
  ColumnType type;
  std::string database;  // these two are empty for an expression
  std::string table;
};

// Takes a result as it is produced. Either call may throw, which ends the statement.
class ResultSink {
 public:
  virtual ~ResultSink() = default;
  // Called once, before any row; never for a statement that has no result.
  virtual void begin(const std::vector<ResultColumn>& columns) = 0;
  // The values are in their stored form, and last only for the call.
  virtual void row(std::span<const ValueView> values) = 0;
};

// The text that a client sees for a value that is not NULL. A number is printed into `buffer`.
std::string_view value_text(ValueView value, const ColumnType& type, std::string& buffer);

}  // namespace millrace::sql
