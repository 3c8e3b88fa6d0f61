#include "replication/log_applier.h"

#include <algorithm>
#include <utility>

#include "replication/table_plan.h"

namespace millrace {
namespace {

using namespace std::chrono_literals;
using Kind = LogEvent::Kind;

constexpr Duration kIdleTurn = 5s;
// How long a turn goes on after its first commit, or after it is asked to yield.
constexpr Duration kBusyTurn = 1s;
// How long source transactions keep joining one commit.
constexpr Duration kCommitGroupMax = 250ms;
// With a backlog, a pause this short is the source catching its breath: no reason to commit.
constexpr Duration kBacklogPause = 10ms;
// How often a position is stored when only other tables change, so that the source can let go.
constexpr Duration kBarePositionInterval = 2s;
constexpr Duration kSurveyIntervalMin = 3s;
// Surveys take at most one part in this many of the time.
constexpr int kSurveyShare = 30;
constexpr Duration kPollMin = 1ms;
constexpr Duration kPollMax = 200ms;

void start_new_job(const JobOptions& options, Source& source, Replica& replica,
                   TaskControl& control) {
  std::vector<FollowedTable> planned;
  const auto wanted = [&](const TableName& name) { return options.selection.includes(name); };
  for (const SourceTable& found : source.list_tables(wanted)) {
    planned.push_back(plan_table(found, options));
  }
  std::vector<const TableSchema*> followed;
  for (const FollowedTable& table : planned) {
    if (table.state != TableState::kSkipped) followed.push_back(&table.schema);
  }
  const LogPosition position = source.start_log(followed, control);
  adopt_tables(std::move(planned), options.copies_rows(), options, source, replica);
  replica.commit(position);
}

}  // namespace

std::unique_ptr<LogApplier> LogApplier::start(const JobOptions& options, std::int64_t known_commits,
                                              Source& source, Destination& destination,
                                              Clock& clock, TaskControl& control) {
  StoredProgress progress = destination.claim();
  if (progress.commits < known_commits) {
    throw Error(Reason::kDestinationRestored,
                "the destination holds {} of the job's {} commits, so it was restored to an older "
                "state or removed. Put the newer one back and resume the job, or create the job "
                "again.",
                progress.commits, known_commits);
  }
  if (progress.watermark) source.check_history(*progress.watermark);
  auto replica = std::make_unique<Replica>(destination, std::move(progress));
  replica->set_while_waiting([&] { control.beat(); });
  if (!replica->position()) start_new_job(options, source, *replica, control);
  return std::make_unique<LogApplier>(options, source, clock, std::move(replica));
}

LogApplier::LogApplier(const JobOptions& options, Source& source, Clock& clock,
                       std::unique_ptr<Replica> replica)
    : options_(options),
      source_(source),
      clock_(clock),
      replica_(std::move(replica)),
      reader_(source.open_log(replica_->position().value())),
      schemas_(options, source, *reader_, *replica_),
      rows_(options.rules, source, *replica_, [this](TableId id) { schemas_.check_table(id); }) {
  replica_->set_while_waiting([this] {
    control_->beat();
    reader_->keep_alive();
  });
  for (const auto& [id, table] : replica_->tables()) {
    if (takes_changes(table->state)) reader_->follow(id, table->admitted_schema());
  }
}

LogOutcome LogApplier::report() {
  outcome_.position = replica_->position().value();
  outcome_.commits = replica_->commits();
  outcome_.changed_tables = replica_->take_unreported();
  return std::exchange(outcome_, {});
}

LogOutcome LogApplier::run(const ApplyLog& turn, TaskControl& control) {
  control_ = &control;
  begin_turn(turn);
  const LogPosition start = reader_->position();
  const std::int64_t commits = replica_->commits();
  bool yielding = control.yield_requested();
  goal_ = was_idle_ && !yielding ? std::nullopt : std::optional(source_.log_end());
  Instant end = clock_.now() + kIdleTurn;
  Duration poll = kPollMin;

  for (Instant wait_until = clock_.now();; poll = std::min(poll * 2, kPollMax)) {
    apply_available(wait_until);
    const bool must_poll = settle();
    const Instant now = clock_.now();
    if (!yielding && control.yield_requested()) {
      yielding = true;
      goal_ = source_.log_end();
    }
    if (yielding || replica_->commits() != commits) end = std::min(end, now + kBusyTurn);
    const bool has_news = outcome_.sync_done != 0 || replica_->has_unreported();
    if (now >= end || (yielding ? reached_goal() : has_news)) break;
    wait_until = std::min({end, next_chore(), must_poll ? now + poll : end});
  }
  outcome_.caught_up = reached_goal();
  was_idle_ = outcome_.caught_up && reader_->position() == start;
  return report();
}

void LogApplier::begin_turn(const ApplyLog& turn) {
  if (turn.acknowledge) reader_->acknowledge(*turn.acknowledge);
  for (const FinishedCopy& finished : turn.finished) finish_copy(finished, *replica_);
  // One at a time: if each put off the last, a job that lags would fulfil none.
  if (turn.sync_request > sync_begun_ && !syncing_) {
    syncing_ = true;
    schemas_.survey(/*always_wait=*/true);
    sync_begun_ = turn.sync_request;
  }
}

// Between transactions: moves the tables on, and commits. Returns whether it is waiting for
// something that the log will not announce.
bool LogApplier::settle() {
  rows_.reread();
  follow_catalog();
  const bool admitting = admit_copies(*replica_, *reader_, *control_);
  promote_tables(reader_->position(), options_.rules, *replica_);
  if (replica_->has_uncommitted() ||
      (position_unstored() && clock_.now() >= committed_at_ + kBarePositionInterval)) {
    commit();
  }
  if (syncing_ && !schemas_.survey_pending()) {
    syncing_ = false;
    outcome_.sync_done = sync_begun_;
  }
  return admitting;
}

Instant LogApplier::next_chore() const {
  return std::min(position_unstored() ? committed_at_ + kBarePositionInterval : Instant::max(),
                  survey_wanted() ? next_survey_ : Instant::max());
}

// Applies whole transactions until the log runs dry or they are enough for one commit.
void LogApplier::apply_available(Instant wait_until) {
  control_->beat();
  const auto begins_within = [&](Duration time) { return reader_->next(time).kind != Kind::kNone; };
  if (!begins_within(wait_until - clock_.now())) return;
  const Instant group_end = clock_.now() + kCommitGroupMax;
  do {
    apply_transaction();
  } while (clock_.now() < group_end &&
           (begins_within(Duration::zero()) || (!reached_goal() && begins_within(kBacklogPause))));
}

void LogApplier::apply_transaction() {
  if (is_loading() && options_.rules.visible_first && !reader_->is_visible()) {
    // The wait may be long: hold back neither earlier transactions nor other writers.
    if (replica_->has_uncommitted()) commit();
    wait_until_visible();
  }
  if (control_->oldest_pending() == 0) control_->set_oldest_pending(reader_->commit_time());
  for (LogEvent event; event.kind != Kind::kCommit;) {
    event = reader_->next(kBusyTurn);
    control_->beat();
    if (event.kind == Kind::kCheckTable) {
      if (options_.rules.visible_first) wait_until_visible();
      schemas_.check_table(event.table);
    } else if (event.kind == Kind::kCopyAgain) {
      schemas_.copy_again(event.table, event.why);
    } else if (event.kind != Kind::kNone && event.kind != Kind::kCommit) {
      apply_row(event);
    }
  }
  if (!replica_->has_uncommitted()) control_->set_oldest_pending(0);
}

void LogApplier::apply_row(const LogEvent& event) {
  if (!rows_.apply(event)) {
    if (options_.rules.visible_first) wait_until_visible();
    rows_.queue_reread(event);
  }
  rows_.flush_if_large();
  ++outcome_.rows;
  if (event.after) outcome_.bytes += static_cast<std::int64_t>(event.after.memory_bytes());
  outcome_.last_event_time = reader_->commit_time();
}

void LogApplier::wait_until_visible() {
  if (reader_->is_visible()) return;
  for (Duration pause = kPollMin; !reader_->is_visible(); pause = std::min(pause * 2, kPollMax)) {
    control_->set_waiting_for(
        "a committed transaction to become visible on the source, which may "
        "be waiting for a synchronous replica");
    reader_->keep_alive();
    clock_.sleep(pause);
  }
  control_->set_waiting_for("");
}

// The catalog cannot change while the log stands still.
bool LogApplier::survey_wanted() const {
  return !schemas_.survey_pending() && surveyed_at_ != reader_->position();
}

void LogApplier::follow_catalog() {
  if (const Instant began = clock_.now(); began >= next_survey_ && survey_wanted()) {
    // A change can reach the log a moment before the catalog shows it, so the last survey is
    // made only once the position has stood still for a whole interval.
    surveyed_at_ = std::exchange(position_at_last_survey_, reader_->position());
    schemas_.survey(/*always_wait=*/false);
    // One that found something also waited for a watermark, which costs nothing.
    const Duration cost = schemas_.survey_pending() ? Duration::zero() : clock_.now() - began;
    next_survey_ = clock_.now() + std::max(kSurveyIntervalMin, cost * kSurveyShare);
  }
  schemas_.catch_up(reader_->position());
}

void LogApplier::commit() {
  rows_.reread();
  replica_->commit(reader_->position());
  committed_at_ = clock_.now();
  control_->set_oldest_pending(0);
}

}  // namespace millrace
