#include "core/schema.h"

#include <algorithm>

namespace millrace {

std::optional<std::size_t> TableSchema::find_column(std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &Column::name);
  if (found == columns.end()) return std::nullopt;
  return found - columns.begin();
}

std::vector<const Column*> TableSchema::source_columns() const {
  std::vector<const Column*> all;
  all.reserve(columns.size() + left_out.size());
  for (const Column& column : columns) all.push_back(&column);
  for (const Column& column : left_out) all.push_back(&column);
  std::ranges::sort(all, {}, &Column::number);
  return all;
}

}  // namespace millrace
