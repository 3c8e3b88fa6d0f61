#include "core/table_provider.h"

#include <utility>

namespace millrace {
namespace {

class NarrowingCursor final : public RowCursor {
 public:
  NarrowingCursor(std::unique_ptr<RowCursor> source, std::size_t source_width, ScanRequest request)
      : source_(std::move(source)), whole_(source_width), request_(std::move(request)) {}

  bool next(RowBatch& rows) override {
    if (!source_->next(whole_)) return false;
    rows.reset(request_.width());
    for (std::size_t row = 0; row < whole_.size(); ++row) {
      for (const std::size_t column : request_.columns) rows.append(whole_.at(row, column));
      if (request_.columns.empty()) rows.append({});
    }
    return true;
  }

 private:
  std::unique_ptr<RowCursor> source_;
  RowBatch whole_;
  ScanRequest request_;
};

}  // namespace

std::unique_ptr<RowCursor> WholeTable::scan(const ScanRequest& request) const {
  return std::make_unique<NarrowingCursor>(scan_all(), columns().size(), request);
}

}  // namespace millrace
