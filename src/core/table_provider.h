#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/row_batch.h"
#include "core/schema.h"

namespace millrace {

class RowCursor {
 public:
  virtual ~RowCursor() = default;
  // Replaces the contents of `rows` with the next ones. False when there are no more.
  virtual bool next(RowBatch& rows) = 0;
};

// A table that a SELECT can read, other than an embedded one. Safe to share between threads.
class TableProvider {
 public:
  virtual ~TableProvider() = default;
  virtual const std::vector<Column>& columns() const = 0;
  virtual std::unique_ptr<RowCursor> scan() const = 0;
};

}  // namespace millrace
