#pragma once

#include <cstdint>
#include <optional>

#include "core/job_options.h"
#include "core/source.h"
#include "replication/replica.h"
#include "replication/rereads.h"

namespace millrace {

// Turns the log's row changes into writes by key, which may be replayed over newer rows.
//
// A change that lacks columns needs the stored row to complete it. Where that row cannot be
// trusted, because it may not have been copied yet or may be from the future, the row is read from
// the source again.
class RowApplier {
 public:
  RowApplier(const JobOptions& options, const LogReader& reader, Replica& replica, Rereads& rereads)
      : options_(options), reader_(reader), replica_(replica), rereads_(rereads) {}

  // Takes an insert, update, delete or truncation. False if it needs a re-read: the caller must
  // then wait until the transaction is visible, and call `queue_reread`.
  bool apply(const LogEvent& event);
  void queue_reread(const LogEvent& event);

 private:
  void apply_to_bag(const FollowedTable& bag, const LogEvent& event);
  void buffer(const FollowedTable& table, const LogEvent& event, bool removes_old);
  bool apply_partial_update(const FollowedTable& table, const LogEvent& event, bool moved);

  const JobOptions& options_;
  const LogReader& reader_;
  Replica& replica_;
  Rereads& rereads_;
  bool last_was_insert_ = false;
};

}  // namespace millrace
