#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/text.h"

namespace millrace {

// A row of a query's answer, with every value as text. NULL reads as empty, zero or false.
class TextRow {
 public:
  explicit TextRow(std::vector<std::optional<std::string>> fields) : fields_(std::move(fields)) {}

  std::size_t width() const { return fields_.size(); }
  bool is_null(std::size_t column) const { return !fields_.at(column); }
  std::string text(std::size_t column) const { return fields_.at(column).value_or(""); }
  std::int64_t integer(std::size_t column) const {
    return parse_number<std::int64_t>(text(column)).value_or(0);
  }
  bool flag(std::size_t column) const { return text(column) == "t" || text(column) == "1"; }

 private:
  std::vector<std::optional<std::string>> fields_;
};

using TextRows = std::vector<TextRow>;

// A connection to a SQL server, for one thread at a time. After any error it must be discarded.
class QueryConnection {
 public:
  virtual ~QueryConnection() = default;
  virtual TextRows query(const std::string& sql) = 0;
  // The one row of a statement that always has one.
  TextRow query_row(const std::string& sql) { return query(sql).at(0); }
};

}  // namespace millrace
