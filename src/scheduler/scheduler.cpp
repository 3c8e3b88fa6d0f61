#include "scheduler/scheduler.h"

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "platform/log.h"
#include "scheduler/job_log.h"
#include "scheduler/tick.h"

namespace millrace {
namespace {

constexpr Duration kStoreRetryDelay = std::chrono::milliseconds(100);

void notice_progress(Job& job, Instant now) {
  for (auto& [id, task] : job.session.tasks) {
    const std::uint64_t beats = task.control->beats();
    if (std::exchange(task.beats_seen, beats) != beats) task.last_progress = now;
  }
}

template <typename What>
bool has_work(const Plan& plan) {
  return std::ranges::any_of(plan.work,
                             [](const Work& w) { return std::holds_alternative<What>(w); });
}

void refuse_if_finished(const Job& job) {
  if (job.record->status != JobStatus::kFinished) return;
  throw Error(Reason::kInvalid, "job {} is FINISHED. Drop it, and create a new one.",
              job.record->definition.name);
}

}  // namespace

Scheduler::Scheduler(JobStore& store, Workers& workers, const Clock& clock, MakeSpec make_spec)
    : store_(store),
      clock_(clock),
      make_spec_(std::move(make_spec)),
      control_(store, workers, clock) {
  for (const auto& [id, record] : store_.state().jobs) add(record);
}

void Scheduler::add(const JobRecord& record) {
  Job& job = jobs_[record.id] = {.record = &record, .spec = make_spec_(record)};
  // An ALTER may have added tables, which it must find before it finishes.
  if (record.position && job.spec->options.start == StartMode::kSnapshot) ++job.sync_requested;
}

std::optional<Failure> Scheduler::try_flush() {
  if (store_failure_ && clock_.now() < store_retry_at_) return store_failure_;
  try {
    store_.flush();
    store_failure_.reset();
  } catch (const std::exception& error) {
    store_failure_ = Failure::from(error);
    store_retry_at_ = clock_.now() + kStoreRetryDelay;
  }
  return store_failure_;
}

void Scheduler::flush() { try_flush(); }

Instant Scheduler::advance() {
  const Instant now = clock_.now();
  const std::int64_t copying_jobs = std::ranges::count_if(
      jobs_, [](const auto& entry) { return !entry.second.session.copies.empty(); });
  std::vector<std::pair<Job*, Plan>> plans;
  bool must_flush = store_.has_urgent_edits();
  for (auto& [id, job] : jobs_) {
    notice_progress(job, now);
    const Plan& plan = plans.emplace_back(&job, tick(job, now, copying_jobs)).second;
    must_flush = must_flush || has_work<ApplyLog>(plan);
  }
  const std::optional<Failure> unstored = must_flush ? try_flush() : store_failure_;

  Instant wake_at = Instant::max();
  for (auto& [job, plan] : plans) {
    const bool active = job->session.phase != JobSession::Phase::kIdle ||
                        has_work<StartJob>(plan) || has_work<ReleaseJob>(plan);
    wake_at = std::min(wake_at, plan.work.empty() ? plan.wake_at : now);
    if (unstored && active) {
      control_.fail(*job, *unstored);
    } else if (plan.stalled) {
      control_.on_stall(*job);
    } else if (plan.finish) {
      control_.begin_finishing(*job);
    } else {
      if (plan.yield_log) control_.yield_log(*job);
      for (Work& work : plan.work) control_.dispatch(*job, std::move(work), plan.yield_log);
      continue;
    }
    wake_at = now;
  }
  return wake_at;
}

void Scheduler::take_result(const TaskResult& result) {
  if (const auto job = jobs_.find(result.job); job != jobs_.end()) {
    control_.take_result(job->second, result);
  }
}

const Job* Scheduler::find(JobId id) const {
  const auto found = jobs_.find(id);
  return found == jobs_.end() ? nullptr : &found->second;
}

const Job* Scheduler::find(std::string_view name) const {
  for (const auto& [id, job] : jobs_) {
    if (job.record->definition.name == name) return &job;
  }
  return nullptr;
}

const Job& Scheduler::get(std::string_view name) const {
  if (const Job* job = find(name)) return *job;
  throw Error(Reason::kNotFound, "there is no job named {}. SHOW JOBS lists them.", name);
}

const Job& Scheduler::still_there(JobId id) const {
  if (const Job* job = find(id)) return *job;
  throw Error(Reason::kNotFound, "the job was dropped.");
}

JobId Scheduler::create(JobRecord record) {
  if (find(record.definition.name) != nullptr) {
    throw Error(Reason::kExists, "a job named {} already exists.", record.definition.name);
  }
  const JobId id = record.id = store_.state().next_job_id;
  store_.commit({id, JobCreated{std::move(record)}});
  add(store_.state().jobs.at(id));
  log_event(jobs_.at(id), "was created by " + jobs_.at(id).record->definition.definer);
  return id;
}

void Scheduler::pause(JobId id) {
  Job& job = jobs_.at(id);
  refuse_if_finished(job);
  if (job.record->stopped()) return;
  const std::string& name = job.record->definition.name;
  const Failure paused{
      Reason::kPausedByUser,
      fmt::format("the job was paused. Run RESUME JOB {} to go on.", as_typed(name))};
  store_.commit({id, StatusChanged{JobStatus::kPaused, paused, 0, control_.end_session(job)}});
  job.owes_publication = !job.record->definition.target_catalog.empty() && !job.record->finishing;
  log_event(job, "was paused");
}

void Scheduler::resume(JobId id) {
  Job& job = jobs_.at(id);
  refuse_if_finished(job);
  if (job.record->status != JobStatus::kPaused) return;
  store_.commit({id, StatusChanged{JobStatus::kPending}});
  log_event(job, "was resumed");
  job.owes_publication = false;
  job.retry_at = {};
  job.retry_delay = {};
}

void Scheduler::set_suspended(JobId id, bool suspended) {
  Job& job = jobs_.at(id);
  if (suspended && job.suspended) {
    throw Error(Reason::kInvalid, "another statement is working on job {}. Try again.",
                job.record->definition.name);
  }
  job.suspended = suspended;
  control_.end_session(job);
}

void Scheduler::drop(JobId id) {
  Job& job = jobs_.at(id);
  const std::string name = job.record->definition.name;
  control_.end_session(job);
  store_.commit({id, JobDropped()});
  jobs_.erase(id);
  log::job(log::Level::kInfo, {name}, "was dropped");
}

void Scheduler::alter(JobId id, JobDefinition definition, std::optional<std::string> offset) {
  Job& job = jobs_.at(id);
  refuse_if_finished(job);
  store_.commit({id, JobAltered{std::move(definition), std::move(offset)}});
  restart(id);
  job.spec = make_spec_(*job.record);
  job.next_chunk_at = {};
  log_event(job, "was altered");
}

void Scheduler::restart(JobId id) {
  Job& job = jobs_.at(id);
  control_.end_session(job);
  job.retry_at = {};
  ++job.sync_requested;
}

void Scheduler::define_catalog(const CatalogDefinition& catalog) {
  const bool is_new = !store_.state().catalogs.contains(catalog.name);
  store_.commit({.change = CatalogDefined{catalog}});
  log::info("catalog {} {}", catalog.name, is_new ? "created" : "altered");
}

void Scheduler::drop_catalog(const std::string& name) {
  store_.commit({.change = CatalogDropped{name}});
  log::info("catalog {} dropped", name);
}

void Scheduler::define_user(const User& user) { store_.commit({.change = UserDefined{user}}); }

void Scheduler::drop_user(const std::string& name) { store_.commit({.change = UserDropped{name}}); }

// From the time, so that none repeats one that a destination has from before a restart.
std::int64_t Scheduler::next_request() {
  return last_request_ = std::max(last_request_ + 1, clock_.calendar_time());
}

void Scheduler::resync(JobId id, std::optional<TableId> table) {
  Job& job = jobs_.at(id);
  refuse_if_finished(job);
  if (job.record->finishing) {
    throw Error(Reason::kInvalid,
                "job {} is finishing, and reads its source no more. Drop it, and create a new one.",
                job.record->definition.name);
  }
  const std::int64_t taken_up = table ? job.record->tables.at(*table).summary.resync_request : 0;
  store_.commit({id, ResyncRequested{table, std::max(next_request(), taken_up + 1)}});
  const std::string what = table ? job.record->tables.at(*table).summary.name.qualified() : "all";
  log_event(job, fmt::format("was asked to copy {} again", what));
  if (!table) control_.end_session(job);
  ++job.sync_requested;
  resume(id);
}

bool Scheduler::cut_over(JobId id, const JobDefinition& checked, std::vector<Leftover> leftovers) {
  const JobRecord& record = *still_there(id).record;
  if (!record.finishing &&
      (record.stopped() || record.definition != checked || record.awaits_resync())) {
    return false;
  }
  store_.commit({id, CutOver{std::move(leftovers)}});
  return true;
}

void Scheduler::request_audits(JobId id, const std::vector<TableId>& tables, bool repair) {
  Job& job = jobs_.at(id);
  if (!tables.empty()) {
    refuse_if_finished(job);
    if (!job.audits.empty() || !job.verdicts.empty()) {
      throw Error(Reason::kInvalid,
                  "job {} is being verified already. Try again when that has ended.",
                  job.record->definition.name);
    }
  }
  job.audits.clear();
  job.verdicts.clear();
  for (const TableId table : tables) job.audits[table] = {next_request(), repair};
  ++job.sync_requested;
}

void Scheduler::check_goes_on(const Job& job) {
  const JobRecord& record = *job.record;
  if (record.stopped()) {
    throw Error(Reason::kInvalid, "job {} is paused: {}", record.definition.name,
                record.failure.value().message);
  }
}

std::int64_t Scheduler::request_sync(JobId id) { return ++jobs_.at(id).sync_requested; }

bool Scheduler::is_synced(JobId id, std::int64_t ticket) const {
  const Job& job = still_there(id);
  const JobRecord& record = *job.record;
  if (record.status == JobStatus::kFinished) return true;
  check_goes_on(job);
  if (record.finishing) return false;
  if (const TableSummary* table = record.needing_resync()) {
    throw Error(Reason::kInvalid, "the table {} of job {} NEEDS_RESYNC. {}",
                table->name.qualified(), record.definition.name, table->note);
  }
  return job.sync_done >= ticket && !record.is_loading() &&
         job.spec->options.start != StartMode::kSnapshot;
}

}  // namespace millrace
