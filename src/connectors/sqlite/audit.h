#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "connectors/sqlite/catalog.h"
#include "connectors/sqlite/database.h"
#include "connectors/sqlite/row_search.h"
#include "core/destination.h"

namespace millrace::embedded {

// The audit of a table with a key, within a turn. Its state is in two tables: `seen` has the keys
// that the source is known to have, and `expected` the source's rows that the table did not have
// when they came. Those may only be ahead of the log, whose changes then settle them.
// Each key in `seen` is in the table or in `expected`.
class KeyedAudit {
 public:
  KeyedAudit(Database::Turn& turn, const FollowedTable& table, std::string_view job)
      : turn_(turn), table_(table), side_(job, table.id) {}

  // Needs the two tables not to exist.
  void begin();
  // Gives the decimal columns in which a repair would store text.
  std::set<std::size_t> compare(const RowSelection& selection);
  Verdict finish();

  // Each follows that write to the table.
  void upserted(const RowSelection& selection);
  void removed(const RowSelection& selection);
  void updated(RowView before, RowView after);
  void truncated();
  // Comes before that write.
  void removing(const RowCondition& condition);

 private:
  using Indexes = std::span<const std::uint32_t>;

  void see(const RowBatch& rows, Indexes indexes);
  bool is_indexed_in_key_order();
  // Gives those from the first row that it cannot vouch for.
  Indexes skip_equal(const RowBatch& rows, Indexes indexes);
  void unsee(RowView row);
  void bind_key(sqlite::Statement& statement, int& parameter, RowView row) const;
  bool expects_any();
  std::string comparison_sql(std::size_t rows, bool with_expected) const;
  std::string seen_columns() const;
  std::string keys(std::string_view prefix) const;
  std::string differs(const std::vector<std::string>& values) const;
  std::string wrong_rows() const;
  std::string unseen() const;
  void repair(const Verdict& verdict);

  Database::Turn& turn_;
  const FollowedTable& table_;
  SideTables side_;
};

}  // namespace millrace::embedded
