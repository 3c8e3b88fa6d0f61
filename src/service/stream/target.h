#pragma once

#include <functional>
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
//
// A row of a bag has no key, so the values that the statement reads stand in for one. Rows that
// share them give the same result, and each is counted.
class Target {
 public:
  using Row = std::span<const ValueView>;

  Target(embedded::Database::Turn& turn, const JobSpec& job, const FollowedTable& mirror,
         Plan& plan);

  bool is_keyed() const { return !plan_.key().empty(); }
  void create_if_missing();
  void clear();

  Key source_key(Row row) const;
  // For a keyed target, the mirror must have the row already.
  void put(Row row);
  // For a keyed target, once the mirror has lost the row. A bag must have had it.
  void retract(const Key& source_key);
  void scan_mirror(const std::function<void(Row)>& take);
  // Puts the mirror's rows: all, or those that are `wanted`.
  void put_all(const std::function<bool(Row)>& wanted = {});
  // Derives a keyed target afresh, in place, since it may have columns that the job does not fill.
  // Without `prune`, rows that the mirror does not give stay.
  void rebuild(bool prune);

  // Where an append-only target ends now; 0 for a keyed one.
  std::int64_t mark();
  // Takes back all that an empty mirror's rows have given since `mark`. Older rows stay.
  void withdraw(std::int64_t mark);

  // The row that the mirror has; empty if it has none.
  std::vector<Value> read_mirror(const Key& source_key);
  bool mirror_has(Row row);

 private:
  sqlite::Statement& bound(const std::string& sql, Row values);
  std::vector<Value> first_row(const std::string& sql, const Key& values);
  std::size_t source_key_width() const;
  std::string rowid() const;
  Row derive(Row row);
  void settle(const Key& target_key);
  void remove_strays();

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
