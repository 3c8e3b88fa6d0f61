#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/sqlite/database.h"
#include "core/destination.h"

// Picking rows by something other than their key.
namespace millrace::embedded {

// SQL for a WHERE clause, with the values of its parameters.
struct RowCondition {
  std::string sql;
  std::vector<Value> values;

  // Runs `head`, the condition and `tail` as one statement.
  void run(sqlite::Connection& connection, const std::string& head,
           std::string_view tail = "") const;
};

// Such as 2024-03-00 or 2024-02-31, but not the zero date. Scans the table `name`.
bool holds_impossible_date(sqlite::Connection& connection, const std::string& name,
                           const Column& column);

// What the rows of the table `name` that meet all of `bounds` satisfy, if SQLite can tell them.
std::optional<RowCondition> condition_for(sqlite::Connection& connection, const std::string& name,
                                          const TableSchema& schema,
                                          const std::vector<Bound>& bounds);

// DestinationTransaction::find_rows, in the table `name`.
void find_matching_rows(Database::Turn& turn, const std::string& name, const TableSchema& schema,
                        RowView pattern, const std::function<void(const RowBatch&)>& take);

}  // namespace millrace::embedded
