#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "core/source.h"
#include "replication/replica.h"

namespace millrace {

// Knows how the copies spell the texts of their foreign keys.
//
// A child may spell its parent's key in any way that the collation allows, such as é for e, while a
// destination can only ignore ASCII's letter case and trailing spaces. So a column's other
// spellings are listed in a temporary file, with the weights that the source gives them. A list is
// made from the copy when it is first needed, and must then be told of every row that is written.
class Spellings {
 public:
  Spellings(Source& source, Replica& replica, std::function<void()> still_working);
  Spellings(const Spellings&) = delete;
  Spellings& operator=(const Spellings&) = delete;
  ~Spellings();

  // Patterns for `find_rows` that together find all the rows that equal `pattern` on the source.
  RowBatch respell(const FollowedTable& table, RowView pattern);

  void note(const FollowedTable& table, RowView row);
  // Chunks may call this side by side, while the log is held.
  void note(const FollowedTable& table, const RowBatch& rows);

 private:
  class List;

  List& list_for(const FollowedTable& table, const Column& column);
  std::vector<std::string> others(const FollowedTable& table, std::size_t column,
                                  std::string_view text);

  Source& source_;
  Replica& replica_;
  std::function<void()> still_working_;
  std::mutex chunk_mutex_;
  std::map<TableId, std::map<std::string, std::unique_ptr<List>>> lists_;
};

}  // namespace millrace
