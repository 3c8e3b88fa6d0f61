#pragma once

#include <span>
#include <string>
#include <vector>

#include "connectors/sqlite/database.h"
#include "service/stream/plan.h"

namespace millrace::stream {

// The hidden table that holds, for each source row in the result, its key in the target.
std::string keys_name(const std::string& uid);

// Writes a job's target from the rows of its mirror, within a turn. Values are in stored form.
//
// Of several source rows with one key in the target, the target has the one written last, and
// another takes its place when it goes.
class Target {
 public:
  using Row = std::span<const ValueView>;

  Target(embedded::Database::Turn& turn, const JobSpec& job, const FollowedTable& mirror,
         Plan& plan);

  bool is_keyed() const { return !plan_.key().empty(); }
  void create_if_missing();
  void clear();

  // For a keyed target, the mirror must have the row already.
  void put(Row row);
  // For a keyed target, once the mirror has lost the row.
  void retract(const Key& source_key);
  // Puts every row that this query over the mirror's columns gives.
  void put_all(const std::string& query);
  // Derives a keyed target afresh. Without `clear`, the rows that it had stay.
  void rebuild(bool clear);

  // The row that the mirror has; empty if it has none.
  std::vector<Value> read_mirror(const Key& source_key);
  bool mirror_has(Row row);
  // The mirror's columns, for a select list.
  std::string mirror_columns() const;

 private:
  sqlite::Statement& bound(const std::string& sql, Row values);
  std::vector<Value> first_row(const std::string& sql, const Key& values);
  Row derive(Row row);
  void settle(const Key& target_key);

  embedded::Database::Turn& turn_;
  const FollowedTable& mirror_;
  Plan& plan_;
  std::string name_;
  std::string table_;  // quoted
  std::string keys_;
  std::string write_sql_;
  std::string delete_sql_;
  std::string read_mirror_sql_;
  std::string mirror_has_sql_;
  std::string add_key_sql_;
  std::string take_key_sql_;
  std::string find_heir_sql_;
};

std::vector<ValueView> views_of(const std::vector<Value>& values);

}  // namespace millrace::stream
