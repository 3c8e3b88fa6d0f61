#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "core/job_options.h"
#include "core/source.h"
#include "platform/clock.h"
#include "replication/cascades.h"
#include "replication/replica.h"
#include "replication/row_applier.h"
#include "replication/schema_follower.h"
#include "replication/table_lifecycle.h"

namespace millrace {

// How a job's log is started afresh.
enum class Restart : std::uint8_t {
  kNone,
  kMove,  // at the options' position, with the rows as they are
  kCopy,  // at the present, with every table copied again
};

struct StartJob {
  std::int64_t known_commits = 0;  // the most that the destination was ever seen to hold
  std::int64_t unused_id = 0;      // no table or generation was ever seen to have this or more
  Restart restart = Restart::kNone;
  std::vector<std::string> approved_changes;  // see Approvals
};

// One turn of the log. No chunk may be in flight during it.
struct ApplyLog {
  // Durable in the destination and in the edit log, so the source may forget what is before it.
  std::optional<LogPosition> acknowledge;
  std::vector<FinishedCopy> finished;
  // A number above any before asks for a sync: survey the catalog, and catch up with the present.
  std::int64_t sync_request = 0;
  std::map<TableId, std::int64_t> resyncs;  // the number of each request
  std::map<TableId, Audit> audits;
};

// All of it is durable in the destination.
struct LogOutcome {
  LogPosition position;
  std::int64_t commits = 0;
  std::vector<TablePtr> changed_tables;
  std::vector<TableId> removed_tables;
  std::int64_t sync_done = 0;  // the last request that is fulfilled
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  UnixMillis last_event_time = 0;  // 0 if there was none
  bool caught_up = false;          // with what the source had when the turn began
};

// Applies a job's log to its destination, in turns. One thread at a time may use it, except for
// `wake`. After any exception it must be discarded.
class LogApplier {
 public:
  // Claims the destination and opens the log where the destination says, starting the log and
  // making the tables first if this is a new job.
  static std::unique_ptr<LogApplier> start(const JobOptions& options, const StartJob& start,
                                           Source& source, Destination& destination, Clock& clock,
                                           TaskControl& control);

  LogApplier(const JobOptions& options, Source& source, Clock& clock,
             std::unique_ptr<Replica> replica, const LogPosition& position,
             std::vector<std::string> approved_changes);

  // Where things stand, with every table changed since the last report. At first that is all.
  LogOutcome report();

  // Returns between transactions: soon after it has something to report, or, if asked to yield,
  // once it has caught up or used its share of the round.
  LogOutcome run(const ApplyLog& turn, TaskControl& control);
  void wake() { reader_->wake(); }
  void keep_alive() { reader_->keep_alive(); }
  // Must be given each chunk that is copied between two turns. Threads may share this.
  void note_chunk(const FollowedTable& table, const RowBatch& rows) {
    spellings_.note(table, rows);
  }
  bool is_loading() const { return !replica_->loading().empty(); }

 private:
  void begin_turn(const ApplyLog& turn);
  bool settle();
  void publish();
  Instant next_chore() const;
  void apply_available(Instant wait_until);
  void apply_transaction();
  void apply_event(const LogEvent& event);
  void apply_row(const LogEvent& event);
  void flush_if_large();
  bool prepare_to_alter(TableId id);
  void alter(TableId id, const SchemaChange& change);
  bool admit_copies();
  void still_working();
  void finish_start(Restart restart);
  void wait_until_visible();
  void follow_catalog();
  void commit();
  bool reached_goal() const { return !goal_ || reader_->position().covers(*goal_); }
  bool position_unstored() const { return reader_->position() != replica_->position(); }
  bool survey_wanted() const;

  const JobOptions& options_;
  Source& source_;
  Clock& clock_;
  std::unique_ptr<Replica> replica_;
  std::unique_ptr<LogReader> reader_;
  SchemaFollower schemas_;
  Spellings spellings_;
  Rereads rereads_;
  Cascades cascades_;
  RowApplier rows_;

  TaskControl* control_ = nullptr;   // the present turn's
  std::optional<LogPosition> goal_;  // where the log ended when the turn began
  LogOutcome outcome_;
  bool was_idle_ = false;
  bool transaction_wrote_ = false;
  Instant committed_at_;
  Instant next_survey_;
  std::optional<LogPosition> position_at_last_survey_;
  std::optional<LogPosition> surveyed_at_;  // the catalog is known to be unchanged up to here
  std::int64_t sync_begun_ = 0;
  bool syncing_ = false;
  bool sync_awaits_publication_ = false;
  Instant publish_at_ = Instant::max();
};

}  // namespace millrace
