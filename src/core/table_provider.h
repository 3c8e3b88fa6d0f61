#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/patience.h"
#include "core/row_batch.h"
#include "core/schema.h"
#include "core/statistics.h"

namespace millrace {

class RowCursor {
 public:
  virtual ~RowCursor() = default;
  // Replaces the contents of `rows` with the next ones. False when there are no more.
  virtual bool next(RowBatch& rows) = 0;
};

// A test of one column's stored form (platform/sqlite_types.h), in SQLite's order and with no
// conversion: numbers, then text, then bytes, the last two byte by byte. One exception: a decimal
// that is stored as text also passes if the nearest double would.
struct Filter {
  enum class Test : std::uint8_t {
    kAmong,
    kNotEqual,
    kLess,
    kAtMost,
    kGreater,
    kAtLeast,
    kNull,
    kNotNull,
  };

  std::size_t column = 0;
  Test test = Test::kAmong;
  std::vector<Value> values;  // never NULL: one or more for kAmong, none for the last two, else one
  bool operator==(const Filter&) const = default;
};

struct ScanRequest {
  // The rows have these, in this order, or else one NULL.
  std::vector<std::size_t> columns;
  // Each is on one of `columns`. A row that fails one may be left out; the reader tests them again.
  std::vector<Filter> filters;
  Patience patience;
  // Called on the reader's thread if the scan is slow to start. The reader's other scans may hold
  // the connection or the lock that this one waits for, so it should read them to their end.
  std::function<void()> on_stall;

  std::size_t width() const { return std::max<std::size_t>(columns.size(), 1); }
};

// An earlier state of a table, as a query names it.
struct TableVersion {
  enum class Kind : std::uint8_t { kSnapshot, kTime, kTag, kBranch };

  Kind kind = Kind::kSnapshot;
  std::string name;
  auto operator<=>(const TableVersion&) const = default;
};

// What of a table is worth loading before a query takes its locks.
struct Preloading {
  bool metadata = false;
  bool latest_snapshot = false;
};

// A table that a SELECT can read, other than an embedded one. Safe to share between threads.
class TableProvider {
 public:
  virtual ~TableProvider() = default;
  virtual const std::vector<Column>& columns() const = 0;
  // Indexes into `columns`.
  virtual std::vector<std::size_t> key() const { return {}; }
  // What a scan would ask of the source for this filter; empty if it would ignore it.
  virtual std::string pushed_down(const Filter& /*filter*/) const { return {}; }
  // Never null; its columns, if any, are those of `columns`. May have to load, and then fails as a
  // scan does.
  virtual StatisticsPtr statistics(const Patience& /*patience*/) const {
    return unknown_statistics();
  }
  virtual Preloading preloading() const { return {}; }
  // Does now what the first use of its present rows would otherwise wait for.
  virtual void load_latest_snapshot(const Patience& /*patience*/) const {}
  // The table as it was; null if it keeps no versions. This does not load the latest snapshot.
  virtual std::shared_ptr<const TableProvider> at(const TableVersion& /*version*/,
                                                  const Patience& /*patience*/) const {
    return nullptr;
  }
  // The table must outlive the cursor.
  virtual std::unique_ptr<RowCursor> scan(const ScanRequest& request) const = 0;
};

// One that has nothing to gain from knowing what is wanted.
class WholeTable : public TableProvider {
 public:
  std::unique_ptr<RowCursor> scan(const ScanRequest& request) const final;

 private:
  virtual std::unique_ptr<RowCursor> scan_all() const = 0;
};

}  // namespace millrace
