#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/row_batch.h"
#include "core/text.h"

// Table contents, in the one form that both ends use so that they can be compared.
namespace millrace::simulation {

using Row = std::vector<Value>;
using Rows = std::map<std::string, Row>;       // by `spell` of the key
using Database = std::map<std::string, Rows>;  // by the table's name

inline std::string spell(const Value& value) { return to_display(value.view()); }

inline std::string spell(const std::vector<Value>& values) {
  return join_each(values, ",", [](const Value& value) { return spell(value); });
}

inline std::string spell(const Rows& rows) {
  return join_each(rows, " ", [](const auto& entry) { return '(' + spell(entry.second) + ')'; });
}

inline void append_to(RowBatch& batch, const Row& row) {
  for (const Value& value : row) batch.append(value.view());
}

}  // namespace millrace::simulation
