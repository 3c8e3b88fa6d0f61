#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "replication/rereads.h"

namespace millrace {

// Follows what foreign keys do to rows without a word in the log.
//
// The rows that pointed at a changed parent are looked up in the copy and read from the source
// again, and so are those that point at them. Reading too many does no harm. A row that was read
// again may be gone earlier than the log says, and a later cascade could then not reach the rows
// that hang on it; so those are read after it, and again whenever the log writes one meanwhile.
class Cascades {
 public:
  using CopyAgain = std::function<void(TableId, std::string_view why)>;

  Cascades(Replica& replica, Rereads& rereads, Spellings& spellings, CopyAgain copy_again)
      : replica_(replica),
        rereads_(rereads),
        spellings_(spellings),
        copy_again_(std::move(copy_again)) {}

  // As in LogEvent::Kind::kCascade.
  void follow(TableId table, RowView before, RowView after);
  // For a row that is read again for another reason.
  void reread_below(TableId table, RowView row);
  // For rows that were fetched by their values. Each may have replaced one that had children.
  void reread_below_matches(TableId table, RowView pattern);

 private:
  struct Step {
    TableId table;
    RowBatch patterns;  // before, and after if there is one
  };
  struct Dependent {
    TablePtr table;
    std::vector<std::pair<std::size_t, std::size_t>> columns;  // its own, and its parent's
  };

  // `finds_rows` is whether all the parent's rows that are concerned will be found.
  std::vector<Dependent> dependents_of(const FollowedTable& parent, bool finds_rows);
  void step_down(const std::vector<Dependent>& dependents, RowView before, RowView after,
                 int depth);
  void take_step(const Step& step, int depth);

  Replica& replica_;
  Rereads& rereads_;
  Spellings& spellings_;
  CopyAgain copy_again_;
};

// Whether the table hangs on one that has rows from ahead of the log, and hangs on another itself.
bool hangs_on_rows_ahead(const FollowedTable& table, const Replica& replica);

// Whether the row hangs on another of its own table that may have gone, or been replaced, earlier
// than the log says.
bool hangs_on_row_ahead(const FollowedTable& table, RowView row, Replica& replica,
                        const Rereads& rereads);

}  // namespace millrace
