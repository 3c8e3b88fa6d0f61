#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/source.h"
#include "replication/replica.h"

namespace millrace {

// Rows that must be read from the source again, in batches. What is read may be ahead of the log,
// so its table is not LIVE until the log has passed the read.
class Rereads {
 public:
  // `check_table` is called when a read meets a newer definition of its table.
  Rereads(Source& source, Replica& replica, std::function<void(TableId)> check_table)
      : source_(source), replica_(replica), check_table_(std::move(check_table)) {}

  // Removes the row with this key, to be put back if the source has it.
  void by_key(TableId id, RowView row);
  // Fetches the rows that have the values which `pattern` does not lack.
  void by_values(TableId id, RowView pattern);

  bool is_full() const;
  // Must precede a commit.
  void carry_out();

 private:
  using Columns = std::vector<std::string>;  // empty for the key
  using Wanted = std::map<Columns, std::vector<Key>>;

  void add(TableId id, Columns columns, Key values);
  void read(TableId id, const Wanted& wanted);

  Source& source_;
  Replica& replica_;
  std::function<void(TableId)> check_table_;
  std::map<TableId, Wanted> wanted_;
  std::size_t count_ = 0;
};

}  // namespace millrace
