#pragma once

#include <memory>
#include <set>

#include "core/table_provider.h"

namespace millrace::sql {

// The scans that one statement has under way.
//
// While a join's inner scan starts, the outer one holds a connection and a lock. The inner may be
// waiting for just that: a full pool, or an ALTER TABLE that queued between the two. No server can
// see such a deadlock. So when a scan stalls, the others are read to their end into spools.
class OpenScans {
 public:
  explicit OpenScans(Patience patience) : patience_(std::move(patience)) {}

  const Patience& patience() const { return patience_; }
  // Sets the request's patience and on_stall. This object must outlive the cursor.
  std::unique_ptr<RowCursor> start(const TableProvider& table, ScanRequest request);

 private:
  class Scan;

  Patience patience_;
  std::set<Scan*> flowing_;
};

// The kind of each value in the rows of such a scan.
std::vector<TypeKind> kinds_of(const TableProvider& table, const std::vector<std::size_t>& columns);

}  // namespace millrace::sql
