#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sql/open_scans.h"
#include "sql/scan_terms.h"
#include "sql/spool.h"

namespace millrace::sql {

// How one loop of a query reads a provided table.
//
// SQLite does not tell a constant from a column of an outer loop, nor whether a loop will run
// again. So the first run streams, with every filter. If there is a second, the rows are fetched
// into a spool: the terms whose operands have not changed filter it, and the others are its index.
// It is fetched again only when another term is seen to change, so once for each at most.
class ScanPlan {
 public:
  ScanPlan(const TableProvider& table, std::vector<std::size_t> columns, std::vector<Term> terms);

  // Where a column is in the rows.
  std::size_t place_of(std::size_t column) const;
  std::vector<TypeKind> kinds() const { return kinds_of(table_, columns_); }
  double estimated_rows() const;
  double estimated_cost() const;
  // What is fetched and pushed down, as lines for EXPLAIN.
  std::vector<std::string> explain() const;

  // One run, with an argument for each term. Null if no row can match. Ends the run before.
  std::unique_ptr<RowCursor> run(std::span<sqlite3_value*> arguments, OpenScans& scans);

 private:
  enum class Use : std::uint8_t { kSteady, kVarying, kIgnored };
  struct Slot {
    Term term;
    Use use = Use::kSteady;
    Operand operand;  // in the latest run
  };

  const Column& column_of(const Term& term) const { return table_.columns()[term.column]; }
  double join_selectivity() const;
  void take_operand(Slot& slot, Operand operand);
  std::unique_ptr<RowCursor> fetch(OpenScans& scans) const;
  Spool::Layout layout() const;
  Spool::Search search() const;

  const TableProvider& table_;
  std::vector<std::size_t> columns_;  // ascending
  std::vector<Slot> slots_;
  bool has_run_ = false;
  std::size_t list_values_read_ = 0;
  std::unique_ptr<Spool> spool_;
  std::optional<std::size_t> ranged_;
};

}  // namespace millrace::sql
