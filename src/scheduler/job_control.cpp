#include "scheduler/job_control.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/overloaded.h"
#include "scheduler/job_log.h"
#include "scheduler/tick.h"

namespace millrace {
namespace {

using namespace std::chrono_literals;
using Phase = JobSession::Phase;

constexpr Duration kRetryDelayMin = 100ms;
constexpr Duration kRetryDelayMax = 30s;
constexpr Duration kProbeInterval = 5s;
constexpr Duration kSetbackDelay = 2s;
// Task ids start from the time, so that they do not repeat after a restart.
constexpr std::int64_t kTaskIdsPerMillisecond = 1000;

void remember(Job& job, TaskReport report, TaskStatus status, UnixMillis now) {
  report.status = status;
  report.finished = now;
  job.history.push_back(std::move(report));
  if (job.history.size() > kTasksKept) job.history.pop_front();
}

// A log that starts afresh starts where the restart says, not where the job first did.
std::shared_ptr<const JobSpec> spec_for_session(const Job& job) {
  const std::optional<std::string>& offset = job.record->restart_at;
  if (!offset) return job.spec;
  auto spec = std::make_shared<JobSpec>(*job.spec);
  spec->options.start = offset->empty() ? StartMode::kInitial : StartMode::kPosition;
  spec->options.start_position = *offset;
  return spec;
}

// Parts the admitted copies into those with work left, in order, and those finished.
void sort_copies(Job& job) {
  JobSession& session = job.session;
  session.copies.clear();
  session.finished_copies.clear();
  for (const auto& [id, table] : job.record->tables) {
    for (const auto& [generation, copy] : table.copies) {
      if (copy.finished()) {
        session.finished_copies.push_back({{id, generation}, copy.watermark.value()});
      } else {
        session.copies.push_back({id, generation});
      }
    }
  }
  std::ranges::stable_sort(session.copies, {}, [&](const CopyId& copy) {
    return job.record->tables.at(copy.table).summary.estimate.bytes;
  });
}

}  // namespace

std::optional<TaskReport> report_of(TaskId id, const RunningTask& task) {
  TaskReport report{.id = id, .started = task.started};
  if (const auto* chunk = std::get_if<CopyChunk>(&task.work)) {
    report.split = {chunk->table->id, chunk->split};
  } else if (const auto* turn = std::get_if<ApplyLog>(&task.work)) {
    report.position = turn->acknowledge;
  } else {
    return std::nullopt;
  }
  return report;
}

void JobControl::record(const Job& job, decltype(Edit::change) change) {
  store_.record({job.record->id, std::move(change)});
}

void JobControl::dispatch(Job& job, Work work, bool yield_log) {
  const Instant now = clock_.now();
  RunningTask task{work, std::make_shared<TaskControl>(), clock_.calendar_time(), 0, now};
  JobSession& session = job.session;
  if (std::holds_alternative<StartJob>(work) || std::holds_alternative<ReleaseJob>(work)) {
    end_session(job);
    session.phase = Phase::kStarting;
  } else if (const auto* chunk = std::get_if<CopyChunk>(&work)) {
    if (!session.round_ends) session.round_ends = now + kRoundLength;
    job.next_chunk_at =
        after_reading(job.spec->options, job.next_chunk_at, now, chunk->limits.rows);
    job.paces.try_emplace(chunk->table->id, CopyPace{now});
  } else if (std::holds_alternative<ApplyLog>(work)) {
    session.round_ends.reset();
    task.asked_to_yield = yield_log;
    if (yield_log) task.control->request_yield();
  }
  if (session.id == 0) session.id = ++last_session_;
  last_task_ = std::max(last_task_ + 1, task.started * kTaskIdsPerMillisecond);
  const auto control = session.tasks.emplace(last_task_, std::move(task)).first->second.control;
  workers_.start({last_task_, job.record->id, session.id, spec_for_session(job), std::move(work)},
                 control);
}

void JobControl::yield_log(Job& job) {
  for (auto& [id, task] : job.session.tasks) {
    if (!std::holds_alternative<ApplyLog>(task.work) || task.asked_to_yield) continue;
    task.asked_to_yield = true;
    task.control->request_yield();
    workers_.wake_log(job.session.id);
  }
}

std::int64_t JobControl::end_session(Job& job) {
  const JobSession ended = std::exchange(job.session, {});
  workers_.end_session(ended.id);
  job.abandoned_tasks += std::ssize(ended.tasks);
  if (job.caught_up) job.caught_up_at = clock_.calendar_time();
  job.caught_up = false;
  job.paces.clear();
  std::int64_t canceled = 0;
  for (const auto& [id, task] : ended.tasks) {
    if (auto report = report_of(id, task)) {
      remember(job, std::move(*report), TaskStatus::kCanceled, clock_.calendar_time());
      ++canceled;
    }
  }
  return canceled;
}

void JobControl::fail(Job& job, const Failure& failure, std::int64_t failed_tasks) {
  const std::int64_t canceled = end_session(job);
  if (job.record->stopped()) return;
  job.retry_delay = std::clamp(job.retry_delay * 2, kRetryDelayMin, kRetryDelayMax);
  job.retry_at = clock_.now() + job.retry_delay;
  log_failure(job, failure);
  record(job, StatusChanged{JobStatus::kPaused, failure, failed_tasks, canceled});
}

void JobControl::on_stall(Job& job) {
  job.owes_publication = false;
  // The network may only be too slow for chunks of this size.
  for (const auto& [id, task] : job.session.tasks) {
    if (const auto* chunk = std::get_if<CopyChunk>(&task.work))
      job.row_limits[chunk->table->id] = chunk->limits.rows / 4;
  }
  fail(job,
       {Reason::kStalled, fmt::format("a task made no progress for {:.0f} s. Check the source, the "
                                      "destination and the network between.",
                                      to_seconds(kStallTimeout))});
}

void JobControl::begin_finishing(Job& job) {
  end_session(job);
  record(job, FinishBegun());
}

void JobControl::take_result(Job& job, const TaskResult& result) {
  if (std::holds_alternative<ChunkWritten>(result.outcome)) {
    if (job.session.tasks.contains(result.task)) job.session.tasks.at(result.task).written = true;
    return;
  }
  const auto entry = job.session.tasks.extract(result.task);
  if (!entry) {
    // Whatever it wrote is in the destination, where the next session finds it or does it again.
    --job.abandoned_tasks;
    return;
  }
  const RunningTask& task = entry.mapped();
  if (std::holds_alternative<PublishCommits>(task.work)) {
    if (const auto* failure = std::get_if<Failure>(&result.outcome))
      log_event(job, "will show its last changes once it is resumed: " + failure->message);
    job.owes_publication = false;
    end_session(job);
    return;
  }
  const TaskReport report = report_of(result.task, task).value_or(TaskReport());
  if (std::holds_alternative<ProbeSource>(task.work)) {
    job.next_probe_at = clock_.now() + kProbeInterval;
  }
  bool got_further = true;
  std::visit(Overloaded{
                 [&](const Failure& failure) {
                   got_further = false;
                   on_failure(job, result.task, task, failure);
                 },
                 [&](const Setback& setback) { on_setback(job, setback); },
                 [&](const SplitsOutcome& outcome) { on_splits(job, outcome); },
                 [](const ChunkWritten&) {},
                 [&](const ChunkOutcome& outcome) {
                   on_chunk(job, report, std::get<CopyChunk>(task.work), outcome);
                 },
                 [&](const LogOutcome& outcome) {
                   if (std::holds_alternative<StartJob>(task.work)) return on_started(job, outcome);
                   got_further = outcome.caught_up || outcome.rows > 0;
                   on_log_turn(job, report, outcome);
                 },
                 [&](const LogStatus& status) { job.log_status = status; },
                 [&](const Done&) {
                   job.session.log_attended = clock_.now();
                   if (!std::holds_alternative<ReleaseJob>(task.work)) return;
                   end_session(job);
                   record(job, StatusChanged{JobStatus::kFinished});
                   log_event(job, "finished");
                 },
             },
             result.outcome);
  // Only the kind of work that failed shows that the trouble is over.
  if (got_further && task.work.index() == job.failed_work) job.retry_delay = {};
}

void JobControl::on_failure(Job& job, TaskId id, const RunningTask& task, const Failure& failure) {
  if (std::holds_alternative<ProbeSource>(task.work)) {
    job.log_status.reset();
    if (job.session.phase == Phase::kIdle) end_session(job);
    return;
  }
  TaskReport report = report_of(id, task).value_or(TaskReport{.id = id, .started = task.started});
  report.error = failure.message;
  remember(job, std::move(report), TaskStatus::kFailed, clock_.calendar_time());
  job.failed_work = task.work.index();
  fail(job, failure, /*failed_tasks=*/1);
}

void JobControl::on_setback(Job& job, const Setback& setback) {
  job.session.postponed[setback.table] = {clock_.now() + kSetbackDelay, setback.failure.message};
  if (setback.failure.reason == Reason::kStaleSchema && job.sync_requested == job.sync_done) {
    ++job.sync_requested;
  }
}

void JobControl::on_splits(Job& job, const SplitsOutcome& outcome) {
  for (const auto& [copy, batch] : outcome.batches) {
    // It may have been cut for a table that has been removed since.
    if (job.record->find_copy(copy) == nullptr) continue;
    record(job, SplitsCut{copy, batch.splits, batch.progress,
                          job.record->tables.at(copy.table).summary.auditing});
  }
  if (outcome.setback) on_setback(job, *outcome.setback);
}

void JobControl::on_chunk(Job& job, TaskReport report, const CopyChunk& chunk,
                          const ChunkOutcome& outcome) {
  const CopyId id{chunk.table->id, chunk.generation};
  ChunkCopied edit{
      id,           chunk.split,   std::nullopt,          outcome.watermark, outcome.commits,
      outcome.rows, outcome.bytes, clock_.calendar_time()};
  edit.audit = chunk.table->audit.has_value();
  if (outcome.stopped_at) {
    edit.rest = {{chunk.split.id.number, chunk.split.id.part + 1},
                 {outcome.stopped_at, chunk.split.range.through}};
    edit.split.range.through = outcome.stopped_at;
    // It was the bytes that stopped it. Stopping by rows is cheaper, so ask for fewer from now on.
    if (outcome.rows < chunk.limits.rows) job.row_limits[id.table] = outcome.rows * 3 / 4;
  }
  if (static_cast<std::size_t>(outcome.bytes) < chunk.limits.bytes / 4 &&
      outcome.rows == chunk.limits.rows && job.row_limits.contains(id.table)) {
    job.row_limits[id.table] = outcome.rows * 2;
  }
  record(job, std::move(edit));

  const std::int64_t unread = chunk.limits.rows - outcome.rows;
  job.next_chunk_at = after_reading(job.spec->options, job.next_chunk_at, clock_.now(), -unread);
  job.paces[id.table].rows += outcome.rows;
  job.session.postponed.erase(id.table);
  if (const CopyRecord* copy = job.record->find_copy(id); copy != nullptr && copy->finished()) {
    std::erase(job.session.copies, id);
    job.session.finished_copies.push_back({id, copy->watermark.value()});
  }
  report.rows = outcome.rows;
  report.bytes = outcome.bytes;
  remember(job, std::move(report), TaskStatus::kSuccess, clock_.calendar_time());
}

void JobControl::on_started(Job& job, const LogOutcome& outcome) {
  job.session.phase = Phase::kRunning;
  job.session.log_attended = clock_.now();
  std::set<TableId> stored;
  for (const TablePtr& table : outcome.changed_tables) stored.insert(table->id);
  std::vector<TableId> removed;
  for (const auto& [id, table] : job.record->tables) {
    if (!stored.contains(id)) removed.push_back(id);
  }
  if (job.record->restart_at) record(job, LogRestarted());
  record_progress(job, outcome, std::move(removed));
  if (job.record->status != JobStatus::kRunning) record(job, StatusChanged{JobStatus::kRunning});
  log_event(job, "is running");
}

void JobControl::on_log_turn(Job& job, TaskReport report, const LogOutcome& outcome) {
  job.session.had_log_turn = true;
  job.session.log_attended = clock_.now();
  job.sync_done = std::max(job.sync_done, outcome.sync_done);
  job.caught_up = outcome.caught_up;
  if (outcome.caught_up) job.caught_up_at = clock_.calendar_time();
  record_progress(job, outcome, outcome.removed_tables);
  if (outcome.rows == 0) return;
  report.rows = outcome.rows;
  report.bytes = outcome.bytes;
  report.position = outcome.position;
  remember(job, std::move(report), TaskStatus::kSuccess, clock_.calendar_time());
}

void JobControl::record_progress(Job& job, const LogOutcome& outcome,
                                 std::vector<TableId> removed) {
  const bool list_changed = !outcome.changed_tables.empty() || !removed.empty();
  for (const TableId id : removed) job.session.tables.erase(id);
  TablesChanged changed{.removed = std::move(removed)};
  for (const TablePtr& table : outcome.changed_tables) {
    log_table_change(job, *table);
    job.session.tables[table->id] = table;
    job.session.postponed.erase(table->id);
    const auto audit = job.audits.find(table->id);
    if (audit != job.audits.end() && audit->second.request == table->verdict_request) {
      log_verdict(job, *table, audit->second.repair);
      job.verdicts[table->id] = table->verdict;
      job.audits.erase(audit);
    }
    TableSummary summary = TableSummary::of(*table);
    const auto known = job.record->tables.find(table->id);
    if (known != job.record->tables.end() && known->second.summary == summary) continue;
    changed.tables.push_back(std::move(summary));
  }
  if (!changed.tables.empty() || !changed.removed.empty()) record(job, std::move(changed));
  if (list_changed) sort_copies(job);
  if (outcome.commits != job.record->commits || outcome.position != job.record->position) {
    record(job, LogApplied{outcome.position, outcome.commits, outcome.rows, outcome.bytes,
                           outcome.last_event_time, clock_.calendar_time()});
  }
}

}  // namespace millrace
