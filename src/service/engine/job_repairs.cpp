// The statements that check and mend a copy: VERIFY and RESYNC.

#include <algorithm>

#include "core/name_pattern.h"
#include "service/engine/job_statements.h"

namespace millrace {
namespace {

// So that a look at job_tables() right after RESYNC finds it under way.
constexpr Duration kUptakePatience = std::chrono::seconds(1);

TableId table_named(const JobRecord& job, const std::string& name) {
  const std::optional<TablePattern> pattern = TablePattern::parse(name);
  std::vector<TableId> found;
  for (const auto& [id, table] : job.tables) {
    if (pattern && pattern->matches(table.summary.name)) found.push_back(id);
  }
  if (found.size() == 1) return found.front();
  if (found.empty()) {
    throw Error(Reason::kNotFound, "job {} has no table named {}. job_tables() lists them.",
                job.definition.name, name);
  }
  throw Error(Reason::kInvalid, "job {} has several tables named {}. Write schema.table.",
              job.definition.name, name);
}

[[noreturn]] void throw_not_followed(const TableSummary& table) {
  throw Error(Reason::kInvalid, "the table {} is {}. {}", table.name.qualified(),
              to_string(table.state), table.note);
}

std::vector<TableId> tables_to_verify(const JobRecord& job, const std::string& name) {
  std::vector<TableId> tables;
  const TableId only = name.empty() ? 0 : table_named(job, name);
  for (const auto& [id, table] : job.tables) {
    if (only != 0 && id != only) continue;
    if (is_followed(table.summary.state)) {
      tables.push_back(id);
    } else if (only != 0 || table.summary.state == TableState::kNeedsResync) {
      throw_not_followed(table.summary);
    }
  }
  return tables;
}

const Job& still_following(const Scheduler& scheduler, JobId id) {
  const Job& job = scheduler.still_there(id);
  Scheduler::check_goes_on(job);
  if (job.record->status == JobStatus::kFinished) {
    throw Error(Reason::kInvalid, "job {} is FINISHED, so it no longer follows its source.",
                job.record->definition.name);
  }
  return job;
}

// Nothing until every table has its verdict, or has left the job.
std::optional<std::vector<VerifiedTable>> verdicts_of(const Job& job) {
  for (const auto& [id, audit] : job.audits) {
    const auto table = job.record->tables.find(id);
    if (table == job.record->tables.end() || table->second.summary.state == TableState::kDropped)
      continue;
    if (!is_followed(table->second.summary.state)) throw_not_followed(table->second.summary);
    return std::nullopt;
  }
  std::vector<VerifiedTable> verified;
  for (const auto& [id, verdict] : job.verdicts) {
    if (job.record->tables.contains(id))
      verified.push_back({job.record->tables.at(id).summary.name, verdict});
  }
  std::ranges::sort(verified, {}, &VerifiedTable::name);
  return verified;
}

}  // namespace

std::vector<VerifiedTable> JobStatements::verify(const std::string& name, const std::string& table,
                                                 bool repair, const std::stop_token& stop) {
  // First learn of the tables that are new or gone.
  const auto sync = scheduler_.call([&](Scheduler& scheduler) {
    const JobId found = scheduler.get(name).record->id;
    return std::pair(found, scheduler.request_sync(found));
  });
  const JobId id = sync.first;
  scheduler_.wait_until(
      [&](const Scheduler& s) { return still_following(s, id).sync_done >= sync.second; },
      std::nullopt, stop);
  scheduler_.call([&](Scheduler& scheduler) {
    scheduler.request_audits(id, tables_to_verify(*still_following(scheduler, id).record, table),
                             repair);
  });
  const auto withdraw = [&] {
    scheduler_.call([&](Scheduler& scheduler) {
      if (scheduler.find(id) != nullptr) scheduler.request_audits(id, {}, false);
    });
  };
  std::optional<std::vector<VerifiedTable>> verified;
  try {
    scheduler_.wait_until(
        [&](const Scheduler& s) {
          return (verified = verdicts_of(still_following(s, id))).has_value();
        },
        std::nullopt, stop);
  } catch (...) {
    withdraw();
    throw;
  }
  withdraw();
  return std::move(verified).value();
}

void JobStatements::resync(const std::string& name, const std::string& table) {
  const JobId id = scheduler_.call([&](Scheduler& scheduler) {
    const JobRecord& job = *scheduler.get(name).record;
    scheduler.resync(job.id, table.empty() ? std::nullopt : std::optional(table_named(job, table)));
    return job.id;
  });
  scheduler_.wait_until(
      [&](const Scheduler& scheduler) {
        const Job* job = scheduler.find(id);
        return job == nullptr || job->record->failure || !job->record->awaits_resync();
      },
      kUptakePatience);
  if (table.empty()) return;
  // One table's new copy cannot mend what stops the whole job, such as a lost log.
  scheduler_.call([&](const Scheduler& scheduler) {
    const Job* job = scheduler.find(id);
    if (job == nullptr || !job->record->awaits_resync()) return;
    if (const auto& failure = job->record->failure; failure && !failure->passing())
      failure->raise();
  });
}

}  // namespace millrace
