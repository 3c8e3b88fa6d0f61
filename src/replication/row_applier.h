#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "core/job_options.h"
#include "core/source.h"
#include "replication/replica.h"

namespace millrace {

// Turns the log's row changes into writes by key, which may be replayed over newer rows.
//
// A change that lacks columns needs the stored row to complete it. Where that row cannot be
// trusted, because it may not have been copied yet or may be from the future, the row is read from
// the source again.
class RowApplier {
 public:
  // `check_table` is called when a re-read meets a newer definition of its table.
  RowApplier(const Rules& rules, Source& source, Replica& replica,
             std::function<void(TableId)> check_table)
      : rules_(rules), source_(source), replica_(replica), check_table_(std::move(check_table)) {}

  // Takes an insert, update, delete or truncation. False if it needs a re-read: the caller must
  // then wait until the transaction is visible, and call `queue_reread`.
  bool apply(const LogEvent& event);
  void queue_reread(const LogEvent& event);

  // Writes what is buffered into the open transaction once there is much of it.
  void flush_if_large();
  // Carries out the queued re-reads. Must precede a commit.
  void reread();

 private:
  bool apply_partial_update(const FollowedTable& table, const LogEvent& event, bool moved);
  void reread(TableId id, const std::vector<Key>& keys);

  const Rules& rules_;
  Source& source_;
  Replica& replica_;
  std::function<void(TableId)> check_table_;
  std::map<TableId, std::vector<Key>> rereads_;
  std::size_t reread_count_ = 0;
  std::size_t buffered_bytes_ = 0;
};

}  // namespace millrace
