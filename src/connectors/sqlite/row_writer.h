#pragma once

#include <set>
#include <string>

#include "connectors/sqlite/database.h"
#include "core/destination.h"

namespace millrace::embedded {

// Writes rows of one table, within a turn. DestinationTransaction has the contracts.
class RowWriter {
 public:
  RowWriter(Database::Turn& turn, const FollowedTable& table) : turn_(turn), table_(table) {}

  void upsert(const RowSelection& selection);
  void remove(const RowSelection& selection);
  void update(RowView before, RowView after);
  bool contains(RowView row);

  // The decimal columns that were given a value too long for a number.
  const std::set<std::size_t>& text_decimals() const { return text_decimals_; }

 private:
  std::string upsert_sql(std::size_t rows) const;
  std::string key_condition() const;
  void bind(sqlite::Statement& statement, int parameter, RowView row, std::size_t column);
  void bind_key(sqlite::Statement& statement, int first_parameter, RowView row);
  void run_upsert(sqlite::Statement& statement, const RowSelection& selection, std::size_t first,
                  std::size_t count);
  // Call from a catch block.
  [[noreturn]] void rethrow_naming(RowView row, const Error& error) const;

  Database::Turn& turn_;
  const FollowedTable& table_;
  std::set<std::size_t> text_decimals_;
};

}  // namespace millrace::embedded
