#include "scheduler/job_log.h"

#include "platform/log.h"

namespace millrace {

void log_event(const Job& job, std::string_view what) {
  log::job(log::Level::kInfo, {job.record->definition.name}, "{}", what);
}

void log_failure(const Job& job, const Failure& failure) {
  const log::Subject subject{job.record->definition.name, policy_of(failure.reason).word};
  if (failure.passing()) {
    log::job(log::Level::kWarning, subject, "paused with {}, to try again in {:.1f} s: {}",
             subject.reason, to_seconds(job.retry_delay), failure.message);
  } else {
    log::job(log::Level::kError, subject, "stopped with {}: {}", subject.reason, failure.message);
  }
}

void log_table_change(const Job& job, const FollowedTable& table) {
  const log::Subject subject{job.record->definition.name};
  const std::string name = table.schema.name.qualified();
  const auto before = job.session.tables.find(table.id);
  if (before != job.session.tables.end() && before->second->revision != table.revision) {
    log::job(log::Level::kInfo, subject, "followed a change to the definition of {}", name);
  }
  const auto known = job.record->tables.find(table.id);
  const bool is_known = known != job.record->tables.end();
  if (is_known && known->second.summary.state == table.state) return;
  const bool is_behind =
      table.state == TableState::kNeedsResync || table.state == TableState::kSkipped;
  const std::string note = TableSummary::of(table).note;
  log::job(is_behind ? log::Level::kWarning : log::Level::kInfo, subject, "reports {} as {}{}{}",
           name, to_string(table.state), note.empty() ? "" : ": ", note);
}

void log_verdict(const Job& job, const FollowedTable& table, bool repaired) {
  const Verdict& verdict = table.verdict;
  const bool right = verdict.is_equal();
  log::job(right ? log::Level::kInfo : log::Level::kWarning, {job.record->definition.name},
           "{} {}: of {} rows, {} were missing, {} extra and {} different",
           repaired && !right ? "repaired" : "verified", table.schema.name.qualified(),
           verdict.rows_checked, verdict.missing, verdict.extra, verdict.different);
}

}  // namespace millrace
