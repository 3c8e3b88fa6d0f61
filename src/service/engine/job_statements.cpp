#include "service/engine/job_statements.h"

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "platform/random.h"
#include "replication/table_plan.h"
#include "service/engine/connectors.h"
#include "service/engine/job_alteration.h"
#include "service/engine/job_review.h"
#include "service/engine/job_status.h"
#include "service/engine/job_target.h"
#include "service/engine/killable.h"
#include "service/engine/properties.h"

namespace millrace {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kJobNameBytesMax = 128;
// CREATE waits this long, from its start, for the job to take hold of the log, so that a change
// made right after it is not missed and an early failure is seen.
constexpr Duration kStartPatience = 700ms;
constexpr Duration kPausePatience = 3s;
// Longer than a connection attempt, which nothing can interrupt.
constexpr Duration kDropPatience = 10s;

void check_job_text(const JobDefinition& definition) {
  const auto is_control = [](unsigned char c) { return c < ' '; };
  if (definition.name.empty() || definition.name.size() > kJobNameBytesMax ||
      !is_plain_text(definition.name) || std::ranges::any_of(definition.name, is_control)) {
    throw Error(Reason::kInvalid, "a job's name must be 1 to {} bytes of text.", kJobNameBytesMax);
  }
  for (const Properties* list : {&definition.properties, &definition.source, &definition.target}) {
    check_text(*list);
  }
}

}  // namespace

std::vector<std::string> JobStatements::create(JobDefinition definition, bool if_not_exists,
                                               const std::stop_token& stop) {
  const Instant began = system_clock().now();
  const std::string name = definition.name;
  if (scheduler_.call([&](Scheduler& s) { return s.find(name) != nullptr; })) {
    if (if_not_exists) return {fmt::format("a job named {} already exists.", name)};
    throw Error(Reason::kExists, "a job named {} already exists.", name);
  }
  check_job_text(definition);
  Findings findings;
  JobReview review(connectors_, stop, findings);
  review.run(random_uid(), std::move(definition), catalogs_, scheduler_);
  findings.refuse_on_problems();

  const JobSpec& spec = review.spec();
  await_start(add_job(spec, review.tables()), spec, began + kStartPatience, findings);
  return findings.warnings();
}

JobPreview JobStatements::explain(JobDefinition definition, const std::stop_token& stop) {
  check_job_text(definition);
  JobPreview preview;
  Findings& findings = preview.findings;
  JobReview review(connectors_, stop, findings);
  review.run(random_uid(), std::move(definition), catalogs_, scheduler_);
  const JobSpec& spec = review.spec();
  const std::string& name = spec.definition.name;
  if (scheduler_.call([&](Scheduler& s) { return s.find(name) != nullptr; }))
    findings.problem("a job named {} already exists.", name);
  preview.tables = std::move(review.tables());
  estimate_sizes(preview.tables, review.source());
  review.source().warn_of_retention(findings);
  for (FollowedTable& table : preview.tables) table.target = shown_target(spec, table.target);
  return preview;
}

JobId JobStatements::add_job(const JobSpec& spec, const std::vector<FollowedTable>& tables) {
  JobRecord record = new_record(spec, tables);
  const auto commit = [&] {
    return scheduler_.call([&](Scheduler& scheduler) {
      check_target_remains(spec.definition, catalogs_);
      refuse_clashes(scheduler, spec, record);
      return scheduler.create(std::move(record));
    });
  };
  if (!spec.definition.target_catalog.empty()) return commit();
  const std::lock_guard lock(databases_mutex_);
  const bool made_database = store_.create(spec.definition.target_database);
  try {
    return commit();
  } catch (const Error&) {
    if (made_database) store_.drop(spec.definition.target_database);
    throw;
  }
}

void JobStatements::await_start(JobId id, const JobSpec& spec, Instant deadline,
                                Findings& findings) {
  bool holds_log = false;
  std::optional<Failure> failure;
  scheduler_.wait_until(
      [&](const Scheduler& scheduler) {
        const Job* job = scheduler.find(id);
        if (job == nullptr) return true;
        holds_log = job->record->position.has_value();
        failure = job->record->failure;
        return failure ||
               (holds_log && std::ranges::none_of(job->record->tables, [](const auto& entry) {
                  return entry.second.summary.state == TableState::kWaiting;
                }));
      },
      deadline - system_clock().now());
  if (failure) {
    findings.warning("the job was created, but has paused: {}", failure->message);
  } else if (!holds_log && spec.options.start == StartMode::kLatest) {
    findings.warning(
        "the job has not started yet, and will follow only changes made once it is "
        "RUNNING. Its JobRuntimeMsg says what it waits for.");
  }
}

void JobStatements::await_quiet(JobId id, Duration patience) {
  scheduler_.wait_until(
      [&](const Scheduler& scheduler) {
        const Job* job = scheduler.find(id);
        return job == nullptr ||
               (job->abandoned_tasks == 0 && (job->suspended || !job->owes_publication));
      },
      patience);
}

std::vector<std::string> JobStatements::alter(const JobDefinition& changes,
                                              const std::stop_token& stop) {
  for (;;) {
    if (auto warnings = try_alter(changes, stop)) return *std::move(warnings);
  }
}

std::optional<std::vector<std::string>> JobStatements::try_alter(const JobDefinition& changes,
                                                                 const std::stop_token& stop) {
  const auto job = scheduler_.call([&](Scheduler& scheduler) {
    const Job& found = scheduler.get(changes.name);
    return std::pair(*found.record, found.spec);
  });
  const JobRecord& record = job.first;
  const Alteration alteration = merge_changes(record.definition, changes);
  check_job_text(alteration.definition);
  Findings findings;
  const auto spec = make_spec(record.uid, alteration.definition, findings);
  findings.refuse_on_problems();
  // What concerns neither end can be changed while they are out of reach.
  if (!changes.source.empty() || !changes.target.empty())
    check_alteration(record, *job.second, *spec, connectors_, findings, stop);
  findings.refuse_on_problems();
  if (stop.stop_requested()) throw Error(Reason::kCanceled, "the statement was canceled.");

  bool stored = false;
  const auto commit = [&] {
    scheduler_.call([&](Scheduler& scheduler) {
      stored = scheduler.still_there(record.id).record->definition == record.definition;
      if (stored) scheduler.alter(record.id, alteration.definition, alteration.offset);
    });
  };
  if (alteration.offset) {
    while_suspended(record.id, [&] {
      const JobRecord still = scheduler_.call(
          [&](Scheduler& scheduler) { return *scheduler.still_there(record.id).record; });
      check_offset(still, *spec, *alteration.offset, connectors_, stop);
      commit();
    });
  } else {
    commit();
  }
  return stored ? std::optional(findings.warnings()) : std::nullopt;
}

void JobStatements::while_suspended(JobId id, const std::function<void()>& work) {
  const auto set_suspended = [&](bool suspended) {
    scheduler_.call([&](Scheduler& scheduler) {
      if (scheduler.find(id) != nullptr) scheduler.set_suspended(id, suspended);
    });
  };
  set_suspended(true);
  try {
    await_quiet(id, kDropPatience);
    work();
  } catch (...) {
    set_suspended(false);
    throw;
  }
  set_suspended(false);
}

void JobStatements::pause(const std::string& name) {
  const JobId id = scheduler_.call([&](Scheduler& scheduler) {
    const JobId found = scheduler.get(name).record->id;
    scheduler.pause(found);
    return found;
  });
  await_quiet(id, kPausePatience);
}

void JobStatements::wait_for(const std::string& name, std::optional<Duration> timeout,
                             const std::stop_token& stop) {
  const auto ticket = scheduler_.call([&](Scheduler& scheduler) {
    const JobId id = scheduler.get(name).record->id;
    return std::pair(id, scheduler.request_sync(id));
  });
  std::shared_ptr<const JobSpec> spec;
  std::vector<std::string> targets;
  const auto synced = [&](const Scheduler& scheduler) {
    if (!scheduler.is_synced(ticket.first, ticket.second)) return false;
    const Job& job = scheduler.still_there(ticket.first);
    spec = job.spec;
    for (const auto& [id, table] : job.record->tables) targets.push_back(table.summary.target);
    return true;
  };
  if (scheduler_.wait_until(synced, timeout, stop)) {
    // So that a SELECT which follows sees the schema changes that were waited for.
    return refresh_targets(spec->definition, targets, catalogs_);
  }
  const std::string state = scheduler_.call([&](Scheduler& scheduler) {
    const Job& job = scheduler.get(name);
    return job.record->failure ? job.record->failure->message : runtime_message(job);
  });
  throw Error(Reason::kTimeout, "WAIT FOR JOB {} timed out after {:g} s. {}", name,
              to_seconds(timeout.value_or(Duration())), state);
}

void JobStatements::drop_database(const std::string& name, bool if_exists) {
  const std::lock_guard lock(databases_mutex_);
  scheduler_.call([&](Scheduler& scheduler) {
    for (const auto& [id, job] : scheduler.jobs()) {
      if (!writes_to(*job.record, name)) continue;
      throw Error(Reason::kInvalid, "job {} writes to the database {}. Drop the job first.",
                  job.record->definition.name, name);
    }
  });
  if (!store_.drop(name) && !if_exists) {
    throw Error(Reason::kNotFound, "there is no database named {}. SHOW DATABASES lists them.",
                name);
  }
}

}  // namespace millrace
