#include "core/schema.h"

#include <algorithm>
#include <utility>

namespace millrace {

std::string_view to_string(TypeKind kind) {
  switch (kind) {
    case TypeKind::kBoolean: return "boolean";
    case TypeKind::kInteger: return "integer";
    case TypeKind::kDecimal: return "decimal";
    case TypeKind::kFloat: return "float";
    case TypeKind::kDouble: return "double";
    case TypeKind::kDate: return "date";
    case TypeKind::kTime: return "time";
    case TypeKind::kTimestamp: return "timestamp";
    case TypeKind::kTimestampTz: return "timestamptz";
    case TypeKind::kBinary: return "binary";
    case TypeKind::kJson: return "json";
    case TypeKind::kText: break;
  }
  return "text";
}

std::optional<std::size_t> TableSchema::find_column(std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &Column::name);
  if (found == columns.end()) return std::nullopt;
  return found - columns.begin();
}

const Column* TableSchema::source_column(std::string_view column) const {
  for (const auto* list : {&columns, &left_out}) {
    const auto found = std::ranges::find(*list, column, &Column::name);
    if (found != list->end()) return &*found;
  }
  return nullptr;
}

TableSchema TableSchema::unprojected() const {
  TableSchema whole = *this;
  whole.columns.clear();
  whole.left_out.clear();
  for (const Column* column : source_columns()) {
    Column& own = whole.columns.emplace_back(*column);
    own.type = std::exchange(own.own_type, std::nullopt).value_or(own.type);
  }
  for (std::size_t& part : whole.key) part = whole.find_column(columns[part].name).value();
  return whole;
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
