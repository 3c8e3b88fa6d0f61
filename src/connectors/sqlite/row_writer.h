#pragma once

#include <optional>
#include <set>
#include <string>

#include "connectors/sqlite/database.h"
#include "core/destination.h"

namespace millrace::embedded {

// A statement of many rows opens the table once. Beyond this many values there is no more to gain.
inline constexpr std::size_t kValuesPerStatement = 500;

// Ends an INSERT so that it overwrites the row with the same key.
std::string overwrite_clause(const TableSchema& schema);

// Writes rows of one table, within a turn. DestinationTransaction has the contracts.
class RowWriter {
 public:
  // `name` is the table's target, or another table with its columns.
  RowWriter(Database::Turn& turn, const FollowedTable& table, std::string name)
      : turn_(turn), table_(table), name_(std::move(name)) {}

  void upsert(const RowSelection& selection);
  void remove(const RowSelection& selection);
  void update(RowView before, RowView after);
  bool contains(RowView row);

  // The decimal columns that were given a value too long for a number.
  const std::set<std::size_t>& text_decimals() const { return text_decimals_; }

 private:
  std::string upsert_sql(std::size_t rows) const;
  std::string key_condition() const;
  // Gives the value as it is stored.
  ValueView bind(sqlite::Statement& statement, int parameter, RowView row, std::size_t column);
  // Binds the values and, in a bag, their hash. Gives the next parameter.
  int bind_row(sqlite::Statement& statement, int parameter, RowView row);
  // In a bag, the whole row is the key.
  void bind_key(sqlite::Statement& statement, int first_parameter, RowView row);
  void run_upsert(sqlite::Statement& statement, const RowSelection& selection, std::size_t first,
                  std::size_t count);
  std::optional<std::int64_t> next_key();
  bool counts_up(const RowSelection& selection, std::size_t first, std::size_t count,
                 std::optional<std::int64_t>& next) const;
  std::string append_sql(std::size_t rows) const;
  void run_append(sqlite::Statement& statement, const RowSelection& selection, std::size_t first,
                  std::size_t count);
  // Call from a catch block.
  [[noreturn]] void rethrow_naming(RowView row, const Error& error) const;

  Database::Turn& turn_;
  const FollowedTable& table_;
  std::string name_;
  std::set<std::size_t> text_decimals_;
};

}  // namespace millrace::embedded
