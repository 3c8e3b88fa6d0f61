#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/schema.h"

namespace millrace {

// One name as a property gives it: `*` matches any text, except inside double quotes.
class NamePattern {
 public:
  explicit NamePattern(std::string_view text);
  static NamePattern exactly(std::string_view name);

  bool matches(std::string_view name) const;
  bool is_plain() const { return literals_.size() == 1; }
  // The name itself, if it is plain.
  const std::string& name() const { return literals_.front(); }
  bool operator==(const NamePattern&) const = default;

 private:
  std::vector<std::string> literals_;  // with a wildcard between each two
};

// `table` or `schema.table`.
struct TablePattern {
  std::string text;
  std::optional<NamePattern> schema;
  NamePattern table;

  // Nothing if it has an empty part, more than two, or an unclosed quote.
  static std::optional<TablePattern> parse(std::string_view text);
  bool matches(const TableName& name) const;
  bool is_plain() const { return table.is_plain() && (!schema || schema->is_plain()); }
};

}  // namespace millrace
