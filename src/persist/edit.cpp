#include "persist/edit.h"

#include <algorithm>

#include "core/overloaded.h"

namespace millrace {
namespace {

CopyRecord* copy_of(JobRecord& job, const CopyId& id) {
  return job.find_copy(id) != nullptr ? &job.tables.at(id.table).copies.at(id.generation) : nullptr;
}

void count_success(JobRecord& job, std::int64_t rows, std::int64_t bytes, UnixMillis time) {
  ++job.counts.succeeded;
  job.counts.rows += rows;
  job.counts.bytes += bytes;
  job.last_success_time = time;
}

void change_job(JobRecord& job, const StatusChanged& edit) {
  if (edit.status == JobStatus::kPending && job.failure &&
      job.failure->reason == Reason::kSchemaChanged) {
    job.approved_changes.push_back(job.failure->message);
  }
  if (edit.status != JobStatus::kPaused) job.from_backup = false;
  job.status = edit.status;
  job.failure = edit.failure;
  job.counts.failed += edit.failed_tasks;
  job.counts.canceled += edit.canceled_tasks;
}

void change_job(JobRecord& job, const FinishBegun& /*edit*/) { job.finishing = true; }

void change_job(JobRecord& job, const CutOver& edit) {
  job.finishing = true;
  job.leftovers = edit.leftovers;
}

void change_job(JobRecord& job, const JobAltered& edit) {
  job.definition = edit.definition;
  if (edit.offset) job.restart_at = edit.offset;
}

void change_job(JobRecord& job, const ResyncRequested& edit) {
  if (!edit.table) {
    job.restart_at = "";
  } else if (job.tables.contains(*edit.table)) {
    job.tables.at(*edit.table).resync_requested = edit.request;
  }
}

void change_job(JobRecord& job, const LogRestarted& /*edit*/) {
  job.restart_at.reset();
  job.commits = 0;
}

void change_job(JobRecord& job, const TablesChanged& edit) {
  for (const TableId id : edit.removed) job.tables.erase(id);
  for (const TableSummary& summary : edit.tables) {
    TableRecord& table = job.tables[summary.id];
    if (summary.whole_generation > table.counted_from_generation) {
      table = {.counted_from_generation = summary.whole_generation,
               .resync_requested = table.resync_requested};
    }
    if (summary.key.empty() && summary.whole_generation == 0 && takes_changes(summary.state)) {
      table.chunks_known = table.chunks_done = 1;
      table.rows_copied = summary.rows_read_at_once;
    }
    job.highest_id = std::max({job.highest_id, summary.id, summary.whole_generation,
                               summary.generations.empty() ? 0 : summary.generations.back()});
    table.summary = summary;
    std::erase_if(table.copies, [&](const auto& entry) {
      return std::ranges::count(summary.generations, entry.first) == 0;
    });
    for (const std::int64_t generation : summary.generations) table.copies.try_emplace(generation);
  }
}

void change_job(JobRecord& job, const SplitsCut& edit) {
  CopyRecord* copy = copy_of(job, edit.copy);
  if (copy == nullptr || copy->progress.done || edit.splits.empty() ||
      edit.splits.front().id.number != copy->progress.next_id) {
    return;
  }
  for (const Split& split : edit.splits) copy->waiting.emplace(split.id, split.range);
  copy->progress = edit.progress;
  if (!edit.audit) job.tables.at(edit.copy.table).chunks_known += std::ssize(edit.splits);
}

void change_job(JobRecord& job, const ChunkCopied& edit) {
  CopyRecord* copy = copy_of(job, edit.copy);
  if (copy == nullptr || copy->waiting.erase(edit.split.id) == 0) return;
  TableRecord& table = job.tables.at(edit.copy.table);
  if (edit.rest) copy->waiting.emplace(edit.rest->id, edit.rest->range);
  raise_to(copy->watermark, edit.watermark);
  job.commits = std::max(job.commits, edit.commits);
  if (edit.audit) return;
  if (edit.rest) ++table.chunks_known;
  ++table.chunks_done;
  table.rows_copied += edit.rows;
  job.last_split = {edit.copy.table, edit.split};
  count_success(job, edit.rows, edit.bytes, edit.time);
}

void change_job(JobRecord& job, const LogApplied& edit) {
  // One source transaction needs all its approvals at once, however many they are.
  constexpr std::ptrdiff_t kApprovalsKept = 100;
  std::vector<std::string>& approved = job.approved_changes;
  if (job.position != edit.position && std::ssize(approved) > kApprovalsKept)
    approved.erase(approved.begin(), approved.end() - kApprovalsKept);
  job.position = edit.position;
  job.commits = std::max(job.commits, edit.commits);
  if (edit.rows == 0) return;
  job.last_event_time = edit.last_event_time;
  count_success(job, edit.rows, edit.bytes, edit.time);
}

}  // namespace

void apply_edit(const Edit& edit, StoredState& state) {
  std::visit(Overloaded{
                 [&](const JobCreated& created) {
                   state.jobs[edit.job] = created.job;
                   state.next_job_id = std::max(state.next_job_id, edit.job + 1);
                 },
                 [&](const JobDropped&) { state.jobs.erase(edit.job); },
                 [&](const CatalogDefined& defined) {
                   state.catalogs[defined.catalog.name] = defined.catalog;
                 },
                 [&](const CatalogDropped& dropped) { state.catalogs.erase(dropped.name); },
                 [&](const UserDefined& defined) { state.users[defined.user.name] = defined.user; },
                 [&](const UserDropped& dropped) { state.users.erase(dropped.name); },
                 [&](const auto& change) {
                   const auto job = state.jobs.find(edit.job);
                   if (job != state.jobs.end()) change_job(job->second, change);
                 },
             },
             edit.change);
}

}  // namespace millrace
