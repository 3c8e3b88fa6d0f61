#pragma once

#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "platform/sqlite.h"
#include "sql/scan_plan.h"
#include "sql/translation.h"

namespace millrace::sql {

// The provided tables of one statement, as SQLite's virtual tables. It must outlive the connection.
class VirtualTables {
 public:
  struct Table;

  VirtualTables(const Translation& query, Patience patience);
  ~VirtualTables();

  void register_with(sqlite::Connection& connection);
  // SQLite keeps only the text of a table's error. This throws the error itself, if there was one.
  void rethrow_failure() const;
  // A line of EXPLAIN QUERY PLAN in our words, followed by any details.
  std::vector<std::string> explain(const std::string& line) const;

 private:
  friend struct Callbacks;
  struct Loop {
    const Table* table;
    std::unique_ptr<ScanPlan> plan;
  };

  const Translation& query_;
  ListHazards hazards_;
  OpenScans scans_;
  std::vector<std::unique_ptr<Table>> tables_;
  std::vector<Loop> loops_;  // all that SQLite has considered, by the number that it is given
  std::exception_ptr failure_;
};

}  // namespace millrace::sql
