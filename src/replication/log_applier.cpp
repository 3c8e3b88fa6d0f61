#include "replication/log_applier.h"

#include <algorithm>
#include <utility>

#include "platform/failpoint.h"
#include "replication/audit.h"
#include "replication/bag_copy.h"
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
// The same while it works off a backlog, where each commit would rewrite the same pages.
constexpr Duration kBacklogGroupMax = 2s;
// With a backlog, a pause this short is the source catching its breath: no reason to commit.
constexpr Duration kBacklogPause = 25ms;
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
  if (options.start == StartMode::kEarliest || options.start == StartMode::kPosition) {
    const LogPosition now = source.watermark();
    for (FollowedTable& table : planned) table.defined_at = now;
  }
  std::vector<const TableSchema*> followed;
  for (const FollowedTable& table : planned) {
    if (table.state != TableState::kSkipped) followed.push_back(&table.schema);
  }
  const LogPosition position = source.start_log(followed, control);
  failpoint("job.log-started");
  adopt_tables(std::move(planned), options.copies_rows(), options, source, replica);
  replica.commit(position);
}

}  // namespace

std::unique_ptr<LogApplier> LogApplier::start(const JobOptions& options, const StartJob& start,
                                              Source& source, Destination& destination,
                                              Clock& clock, TaskControl& control) {
  StoredProgress progress = destination.claim();
  failpoint("job.claimed");
  if (start.restart == Restart::kCopy) {
    source.drop_log();
    failpoint("job.old-log-dropped");
  } else if (!progress.loss.empty()) {
    throw Error(Reason::kDestinationRestored, "{}. {}", progress.loss, kCopyAgainRemedy);
  } else if (progress.commits < start.known_commits) {
    throw Error(Reason::kDestinationRestored,
                "the destination holds {} of the job's {} commits, so it was restored to an older "
                "state or removed. If the newer one cannot be put back: {}",
                progress.commits, start.known_commits, kCopyAgainRemedy);
  }
  // What an earlier run left waiting should not wait for the source too.
  destination.publish(/*at_once=*/true, [&] { control.beat(); });
  // A former primary may come back rebuilt, under its old identity and with a log that lacks the
  // watermark's place. Once the log of another server has passed it, it has nothing more to tell.
  const bool is_watermark_spent = progress.watermark && progress.position &&
                                  progress.position->server != progress.watermark->server &&
                                  progress.position->covers(*progress.watermark);
  if (progress.watermark && !is_watermark_spent && start.restart == Restart::kNone)
    source.check_history(*progress.watermark);
  auto replica =
      std::make_unique<Replica>(destination, std::move(progress), options.keeps_every_change);
  replica->set_while_waiting([&] { control.beat(); });
  if (start.restart == Restart::kCopy) replica->skip_ids_below(start.unused_id);
  // A destination that has lost the job's progress may still have the old rows to copy beside.
  const bool is_new = !replica->position();
  const Restart restart =
      is_new && start.restart == Restart::kMove ? Restart::kNone : start.restart;
  if (is_new) start_new_job(options, source, *replica, control);

  const LogPosition position = is_new || restart == Restart::kNone ? replica->position().value()
                                                                   : source.start_log({}, control);
  auto applier = std::make_unique<LogApplier>(options, source, clock, std::move(replica), position,
                                              start.approved_changes);
  applier->control_ = &control;
  if (is_watermark_spent) applier->replica_->transaction().forget_watermark();
  applier->finish_start(restart);
  return applier;
}

LogApplier::LogApplier(const JobOptions& options, Source& source, Clock& clock,
                       std::unique_ptr<Replica> replica, const LogPosition& position,
                       std::vector<std::string> approved_changes)
    : options_(options),
      source_(source),
      clock_(clock),
      replica_(std::move(replica)),
      reader_(source.open_log(
          position, replica_->outruns_log() ? LogDelivery::kInBulk : LogDelivery::kStreamed)),
      schemas_(options, std::move(approved_changes), source, *reader_, *replica_),
      spellings_(source, *replica_, [this] { still_working(); }),
      rereads_(
          source, *replica_, spellings_,
          [this](TableId id) { schemas_.check_table(id, /*may_defer=*/false); },
          [this](TableId id, RowView pattern) { cascades_.reread_below_matches(id, pattern); }),
      cascades_(*replica_, rereads_, spellings_,
                [this](TableId id, std::string_view why) { schemas_.copy_again(id, why); }),
      rows_(options, *reader_, *replica_, rereads_) {
  replica_->set_while_waiting([this] { still_working(); });
  for (const auto& [id, table] : replica_->tables()) {
    if (takes_changes(table->state)) reader_->follow(*table);
  }
}

void LogApplier::finish_start(Restart restart) {
  schemas_.apply_selection();
  if (restart == Restart::kCopy) schemas_.resync_all();
  if (restart == Restart::kMove && !reader_->position().covers(replica_->position().value())) {
    mark_ahead_of_log(source_.watermark(), *replica_);
    std::vector<TableId> bags;
    for (const auto& [id, table] : replica_->tables()) {
      if (table->is_bag()) bags.push_back(id);
    }
    for (const TableId id : bags) schemas_.copy_again(id, "the job was moved back in the log");
  }
  if (restart != Restart::kNone) {
    replica_->transaction().forget_watermark();
    failpoint("job.log-restarted");
  }
  if (replica_->has_uncommitted()) commit();
}

void LogApplier::still_working() {
  control_->beat();
  reader_->keep_alive();
}

LogOutcome LogApplier::report() {
  outcome_.position = replica_->position().value();
  outcome_.commits = replica_->commits();
  outcome_.changed_tables = replica_->take_unreported();
  outcome_.removed_tables = replica_->take_removed();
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
  failpoint("job.acknowledged");
  for (const FinishedCopy& finished : turn.finished) finish_copy(finished, *replica_);
  schemas_.resync(turn.resyncs);
  direct_audits(turn.audits, *replica_);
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
  rereads_.carry_out();
  follow_catalog();
  const bool admitting = admit_copies();
  promote_tables(reader_->position(), options_.rules, *replica_);
  end_transitions(reader_->position(), *replica_, *reader_);
  if (replica_->has_uncommitted() ||
      (position_unstored() && clock_.now() >= committed_at_ + kBarePositionInterval)) {
    commit();
  }
  if (syncing_ && !schemas_.survey_pending()) {
    replica_->check_claim();
    syncing_ = false;
    outcome_.sync_done = sync_begun_;
    sync_awaits_publication_ = true;
  }
  publish();
  return admitting;
}

// A sync is answered only once no table is loading, and what they then hold must be seen as well.
void LogApplier::publish() {
  const bool is_answered =
      sync_awaits_publication_ && std::ranges::none_of(replica_->loading(), [&](TableId id) {
        return millrace::is_loading(replica_->table(id)->state);
      });
  publish_at_ = replica_->publish(is_answered);
  if (is_answered) sync_awaits_publication_ = false;
}

// Returns whether some copy is still not admitted.
bool LogApplier::admit_copies() {
  const std::vector<TablePtr> waiting = awaiting_admission(*replica_);
  if (waiting.empty()) return false;
  std::size_t admitted = 0;
  for (const TableId id : reader_->admit(waiting, *control_)) {
    FollowedTable table = *replica_->table(id);
    // The catalog has news of it: that it is in the log now, or why a read of it failed.
    if (!table.audit) schemas_.disregard(id);
    next_survey_ = {};
    surveyed_at_.reset();
    mark_admitted(table);
    if (table.is_bag() &&
        !read_bag(table, options_, source_, *replica_, clock_, [this] { still_working(); }))
      continue;
    reader_->follow(table);
    replica_->put(std::move(table));
    ++admitted;
  }
  return admitted < waiting.size();
}

Instant LogApplier::next_chore() const {
  return std::min({position_unstored() ? committed_at_ + kBarePositionInterval : Instant::max(),
                   survey_wanted() ? next_survey_ : Instant::max(), publish_at_});
}

// Applies whole transactions until the log runs dry or they are enough for one commit.
void LogApplier::apply_available(Instant wait_until) {
  control_->beat();
  const auto begins_within = [&](Duration time) { return reader_->next(time).kind != Kind::kNone; };
  if (!begins_within(wait_until - clock_.now())) return;
  const Instant began = clock_.now();
  const Duration longest =
      std::min<Duration>(kBacklogGroupMax, options_.max_interval_seconds * 500ms);
  const auto has_time = [&] {
    const Duration spent = clock_.now() - began;
    return spent < kCommitGroupMax || (spent < longest && !reached_goal() && !is_loading());
  };
  do {
    apply_transaction();
  } while (has_time() &&
           (begins_within(Duration::zero()) || (!reached_goal() && begins_within(kBacklogPause))));
}

void LogApplier::apply_transaction() {
  if (is_loading() && options_.rules.visible_first && !reader_->is_visible()) {
    // The wait may be long: hold back neither earlier transactions nor other writers.
    if (replica_->has_uncommitted()) commit();
    wait_until_visible();
  }
  if (control_->oldest_pending() == 0) control_->set_oldest_pending(reader_->commit_time());
  transaction_wrote_ = false;
  try {
    for (LogEvent event; event.kind != Kind::kCommit;) {
      event = reader_->next(kBusyTurn);
      control_->beat();
      apply_event(event);
    }
  } catch (const Error& error) {
    // The job is to stop just before the change, with all that came earlier.
    if (error.reason() == Reason::kSchemaChanged && !transaction_wrote_) commit();
    throw;
  }
  if (!replica_->has_uncommitted()) control_->set_oldest_pending(0);
}

void LogApplier::apply_event(const LogEvent& event) {
  switch (event.kind) {
    case Kind::kNone:
    case Kind::kBegin:
    case Kind::kCommit: return;
    case Kind::kCheckTable:
      wait_until_visible();
      // It leaves no trace that a replay of this transaction would not find in order.
      return schemas_.check_table(event.table, /*may_defer=*/true);
    case Kind::kAltered:
      if (prepare_to_alter(event.table)) alter(event.table, *event.change);
      break;
    case Kind::kCopyAgain:
      wait_until_visible();
      schemas_.copy_again(event.table, event.why);
      break;
    case Kind::kCascade:
      wait_until_visible();
      transaction_wrote_ = true;
      cascades_.follow(event.table, event.before, event.after);
      flush_if_large();
      break;
    case Kind::kTruncate: schemas_.approve_truncation(event.table); [[fallthrough]];
    default: apply_row(event);
  }
  transaction_wrote_ = true;
}

// Re-reads name columns as they are now, so they must come before a change to the columns.
// False if the change no longer concerns the copy.
bool LogApplier::prepare_to_alter(TableId id) {
  const bool had_written = std::exchange(transaction_wrote_, true);
  rereads_.carry_out();
  transaction_wrote_ = had_written;
  const TablePtr table = replica_->table(id);
  // A bag's rows may have been read after the change.
  const bool already_read =
      !table->snapshot.empty() && !table->audit && reader_->is_seen_by(table->snapshot);
  return takes_changes(table->state) && !already_read;
}

void LogApplier::alter(TableId id, const SchemaChange& change) {
  const std::optional<LogPosition> defined_at = replica_->table(id)->defined_at;
  // The rows before it were read by the definition after it, which may have fitted by chance.
  if (defined_at && !reader_->position().covers(*defined_at) && change.emptied.empty() &&
      !change.keeps_definition) {
    wait_until_visible();
    return schemas_.copy_again(id, "the log was read from before an ALTER TABLE of it");
  }
  if (!change.copy_again.empty()) wait_until_visible();
  schemas_.alter(id, change);
}

void LogApplier::apply_row(const LogEvent& event) {
  transaction_wrote_ = true;
  if (event.after) spellings_.note(*replica_->tables().at(event.table), event.after);
  if (!rows_.apply(event)) {
    wait_until_visible();
    rows_.queue_reread(event);
    if (event.kind == Kind::kUpdate) cascades_.reread_below(event.table, event.after);
  }
  flush_if_large();
  ++outcome_.rows;
  if (event.after) outcome_.bytes += static_cast<std::int64_t>(event.after.memory_bytes());
  outcome_.last_event_time = reader_->commit_time();
}

void LogApplier::flush_if_large() {
  if (rereads_.is_full()) rereads_.carry_out();
  replica_->flush_if_large();
}

void LogApplier::wait_until_visible() {
  if (!options_.rules.visible_first || reader_->is_visible()) return;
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
  try {
    schemas_.catch_up(reader_->position());
  } catch (const Error& error) {
    // The changes that were approved stay.
    if (error.reason() == Reason::kSchemaChanged) commit();
    throw;
  }
}

void LogApplier::commit() {
  rereads_.carry_out();
  replica_->commit(reader_->position());
  committed_at_ = clock_.now();
  control_->set_oldest_pending(0);
}

}  // namespace millrace
