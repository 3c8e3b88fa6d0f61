#include "sql/open_scans.h"

#include <utility>

#include "sql/spool.h"

namespace millrace::sql {

class OpenScans::Scan final : public RowCursor {
 public:
  Scan(OpenScans& all, std::unique_ptr<RowCursor> source, std::vector<TypeKind> kinds)
      : all_(all), kinds_(std::move(kinds)), source_(std::move(source)) {}
  ~Scan() override { all_.flowing_.erase(this); }

  bool next(RowBatch& rows) override {
    const bool more = source_->next(rows);
    if (more && !rest_) all_.flowing_.insert(this);
    return more;
  }

  void set_aside() {
    rest_ = std::make_unique<Spool>(Spool::Layout{kinds_}, *source_, all_.patience_);
    source_ = rest_->find({});
  }

 private:
  OpenScans& all_;
  std::vector<TypeKind> kinds_;
  std::unique_ptr<Spool> rest_;
  std::unique_ptr<RowCursor> source_;
};

std::unique_ptr<RowCursor> OpenScans::start(const TableProvider& table, ScanRequest request) {
  request.patience = patience_;
  request.on_stall = [this] {
    for (Scan* scan : std::exchange(flowing_, {})) scan->set_aside();
  };
  return std::make_unique<Scan>(*this, table.scan(request), kinds_of(table, request.columns));
}

std::vector<TypeKind> kinds_of(const TableProvider& table,
                               const std::vector<std::size_t>& columns) {
  std::vector<TypeKind> kinds;
  kinds.reserve(columns.size());
  for (const std::size_t column : columns) kinds.push_back(table.columns()[column].type.kind);
  if (kinds.empty()) kinds.push_back(TypeKind::kInteger);
  return kinds;
}

}  // namespace millrace::sql
