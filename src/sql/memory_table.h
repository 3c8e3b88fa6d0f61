#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/table_provider.h"

namespace millrace::sql {

// A small table, filled before it is shared.
class MemoryTable final : public WholeTable {
 public:
  explicit MemoryTable(std::vector<Column> columns)
      : columns_(std::move(columns)), rows_(columns_.size()) {}

  // Values go left to right, row after row.
  void append(std::initializer_list<ValueView> values) {
    for (const ValueView value : values) rows_.append(value);
  }

  const std::vector<Column>& columns() const override { return columns_; }
  std::unique_ptr<RowCursor> scan_all() const override;

 private:
  std::vector<Column> columns_;
  RowBatch rows_;
};

std::vector<Column> text_columns(std::initializer_list<std::string_view> names);

}  // namespace millrace::sql
