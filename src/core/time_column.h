#pragma once

#include <optional>
#include <vector>

#include "core/schema.h"

namespace millrace {

// The column whose bounds statistics keep: the first timestamp, or else the first date.
inline std::optional<std::size_t> choose_time_column(const std::vector<Column>& columns) {
  std::optional<std::size_t> date;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const TypeKind kind = columns[index].type.kind;
    if (kind == TypeKind::kTimestamp || kind == TypeKind::kTimestampTz) return index;
    if (kind == TypeKind::kDate && !date) date = index;
  }
  return date;
}

}  // namespace millrace
