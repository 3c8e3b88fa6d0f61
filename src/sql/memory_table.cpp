#include "sql/memory_table.h"

namespace millrace::sql {
namespace {

class OneBatchCursor final : public RowCursor {
 public:
  explicit OneBatchCursor(const RowBatch& rows) : rows_(&rows) {}

  bool next(RowBatch& rows) override {
    if (rows_ == nullptr) return false;
    rows = *std::exchange(rows_, nullptr);
    return !rows.empty();
  }

 private:
  const RowBatch* rows_;
};

}  // namespace

std::unique_ptr<RowCursor> MemoryTable::scan_all() const {
  return std::make_unique<OneBatchCursor>(rows_);
}

std::vector<Column> text_columns(std::initializer_list<std::string_view> names) {
  std::vector<Column> columns;
  for (const std::string_view name : names) columns.push_back({.name = std::string(name)});
  return columns;
}

}  // namespace millrace::sql
