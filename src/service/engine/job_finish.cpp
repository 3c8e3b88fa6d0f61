// FINISH JOB, the cut-over.
//
// Until the edit log has its CutOver, nothing is done that the job could not go on from: counters
// only move ahead. From then on the scheduler lets go of both ends, also after a restart.

#include <algorithm>

#include "platform/failpoint.h"
#include "replication/table_plan.h"
#include "service/engine/job_statements.h"
#include "service/engine/killable.h"
#include "service/engine/leftovers.h"

namespace millrace {
namespace {

// The tables that are LIVE. Nothing if the destination is not at rest, or not where the job knew it
// to be: the job's next start will catch up, or say what is wrong.
std::optional<std::vector<FollowedTable>> tables_at_rest(const JobRecord& job,
                                                         StoredProgress progress) {
  if (progress.commits < job.commits) return std::nullopt;
  std::erase_if(progress.tables, [](const FollowedTable& table) {
    return table.state == TableState::kSkipped || table.state == TableState::kDropped;
  });
  const auto is_live = [](const FollowedTable& table) { return table.state == TableState::kLive; };
  if (!std::ranges::all_of(progress.tables, is_live)) return std::nullopt;
  return std::move(progress.tables);
}

// A snapshot job that ended by itself has left no definitions in the destination.
std::vector<FollowedTable> tables_once_copied(const JobRecord& job, const JobSpec& spec,
                                              Source& source) {
  std::map<TableName, std::string> targets;
  for (const auto& [id, table] : job.tables) {
    if (table.summary.state == TableState::kLive)
      targets[table.summary.name] = table.summary.target;
  }
  std::vector<FollowedTable> tables;
  for (const SourceTable& found :
       source.list_tables([&](const TableName& name) { return targets.contains(name); })) {
    tables.push_back(plan_table(found, spec.options));
    tables.back().target = targets.at(found.schema.name);
  }
  return tables;
}

FinishedJob hand_over(const JobSpec& spec, std::vector<FollowedTable> tables, Source& source,
                      Destination& destination) {
  FinishedJob finished;
  // Its target comes from a SELECT, and is no copy of the source's table.
  if (spec.definition.stream) return finished;
  std::ranges::sort(tables, {}, [](const FollowedTable& table) { return table.schema.name; });
  std::vector<CopiedTable> copied;
  std::vector<TargetCounters> counters;
  for (FollowedTable& table : tables) {
    TableExtras extras = source.read_extras(table.schema);
    std::erase_if(extras.counters,
                  [&](const auto& counter) { return !table.schema.find_column(counter.first); });
    counters.push_back({table.target, extras.counters});
    std::ranges::move(extras.warnings, std::back_inserter(finished.warnings));
    copied.push_back({std::move(table), std::move(extras)});
  }
  destination.advance_counters(counters);
  failpoint("job.counters-advanced");
  finished.leftovers = list_leftovers(spec, copied);
  return finished;
}

void warn_of_skipped(const JobRecord& job, Warnings& warnings) {
  for (const auto& [id, table] : job.tables) {
    if (table.summary.state != TableState::kSkipped) continue;
    warnings.push_back(fmt::format("the table {} was SKIPPED, and has no current copy. {}",
                                   table.summary.name.qualified(), table.summary.note));
  }
}

}  // namespace

FinishedJob JobStatements::finish(const std::string& name, const std::stop_token& stop) {
  const JobId id = scheduler_.call([&](Scheduler& s) { return s.get(name).record->id; });
  std::optional<FinishedJob> finished;
  while (!finished) {
    const JobDefinition awaited =
        scheduler_.call([&](Scheduler& s) { return s.still_there(id).record->definition; });
    wait_for(name, std::nullopt, stop);
    while_suspended(id, [&] { finished = try_cut_over(id, awaited, stop); });
  }
  // Now for the job to be FINISHED.
  wait_for(name, std::nullopt, stop);
  return std::move(finished).value();
}

std::optional<FinishedJob> JobStatements::try_cut_over(JobId id, const JobDefinition& awaited,
                                                       const std::stop_token& stop) {
  const auto job = scheduler_.call([&](Scheduler& scheduler) {
    const Job& found = scheduler.still_there(id);
    return std::pair(*found.record, found.spec);
  });
  const JobRecord& record = job.first;
  const JobSpec& spec = *job.second;
  if (record.leftovers) return FinishedJob{*record.leftovers};

  const Killable source(connectors_.make_source(spec), stop);
  const Killable destination(connectors_.make_destination(spec), stop);
  // The claim also keeps an abandoned task from committing after this look.
  std::optional<std::vector<FollowedTable>> tables =
      record.finishing ? tables_once_copied(record, spec, *source)
                       : tables_at_rest(record, destination->claim());
  if (!tables) return std::nullopt;
  FinishedJob finished = hand_over(spec, std::move(*tables), *source, *destination);
  warn_of_skipped(record, finished.warnings);
  const bool begun = scheduler_.call(
      [&](Scheduler& scheduler) { return scheduler.cut_over(id, awaited, finished.leftovers); });
  return begun ? std::optional(std::move(finished)) : std::nullopt;
}

}  // namespace millrace
