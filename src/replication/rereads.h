#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "core/source.h"
#include "replication/replica.h"
#include "replication/spellings.h"

namespace millrace {

// Rows that must be read from the source again, in batches. What is read may be ahead of the log,
// so its table is not LIVE until the log has passed the read.
class Rereads {
 public:
  // `check_table` is called when a read meets a newer definition of its table, and
  // `fetched_by_values` with each such pattern, once its rows are stored.
  Rereads(Source& source, Replica& replica, Spellings& spellings,
          std::function<void(TableId)> check_table,
          std::function<void(TableId, RowView)> fetched_by_values);

  // Removes the row with this key, to be put back if the source has it.
  void by_key(TableId id, RowView row);
  // Fetches the rows that have the values which `pattern` does not lack.
  void by_values(TableId id, RowView pattern);

  bool is_full() const;
  // Must precede a commit.
  void carry_out();

  // For a table that cascades into itself: whether the row with this key was read again, or will
  // be, at a moment that the log has yet to reach. It may err towards yes.
  bool may_be_ahead(const FollowedTable& table, RowView row) const;

 private:
  using Columns = std::vector<std::string>;  // empty for the key
  using Wanted = std::map<Columns, std::vector<Key>>;

  struct RowsAhead {
    std::unordered_set<std::uint64_t> keys;  // their hashes
    std::optional<LogPosition> any_until;    // for keys that were forgotten
  };

  bool is_passed(const std::optional<LogPosition>& watermark) const;
  void remember(const FollowedTable& table, const RowBatch& rows);
  void add(TableId id, Columns columns, Key values);
  void read_all(const std::map<TableId, Wanted>& wanted);
  void read(TableId id, const Wanted& wanted);
  void report_patterns(TableId id, const Wanted& wanted);

  Source& source_;
  Replica& replica_;
  Spellings& spellings_;
  std::function<void(TableId)> check_table_;
  std::function<void(TableId, RowView)> fetched_by_values_;
  std::map<TableId, RowsAhead> ahead_;
  std::set<std::pair<TableId, std::uint64_t>> queued_keys_;  // their hashes
  std::map<TableId, Wanted> wanted_;
  std::size_t count_ = 0;
};

}  // namespace millrace
