#include "persist/job_record.h"

#include <algorithm>

namespace millrace {

std::string_view to_string(JobStatus status) {
  switch (status) {
    case JobStatus::kPending: return "PENDING";
    case JobStatus::kRunning: return "RUNNING";
    case JobStatus::kPaused: return "PAUSED";
    case JobStatus::kFinished: break;
  }
  return "FINISHED";
}

TableSummary TableSummary::of(const FollowedTable& table) {
  TableSummary summary{table.id,    table.schema.name, table.target,
                       table.state, table.note,        table.estimate};
  for (const std::string* more : {&table.history_note, &table.destination_note}) {
    if (!more->empty()) summary.note += (summary.note.empty() ? "" : " ") + *more;
  }
  summary.auditing = table.audit.has_value();
  summary.rows_read_at_once = table.is_bag() ? table.rows_read_at_once : 0;
  summary.resync_request = table.resync_request;
  for (const std::size_t column : table.schema.key) {
    summary.key.push_back(table.schema.columns[column].name);
  }
  for (const Copy& copy : table.copies) {
    if (copy.admitted) summary.generations.push_back(copy.generation);
    if (!copy.partition && !table.audit) summary.whole_generation = copy.generation;
  }
  return summary;
}

bool JobRecord::is_loading() const {
  return std::ranges::any_of(
      tables, [](const auto& entry) { return millrace::is_loading(entry.second.summary.state); });
}

bool JobRecord::awaits_resync() const {
  return restart_at || std::ranges::any_of(tables, [](const auto& entry) {
           return entry.second.resync_requested > entry.second.summary.resync_request;
         });
}

const TableSummary* JobRecord::needing_resync() const {
  for (const auto& [table_id, table] : tables) {
    const bool asked = restart_at == "" || table.resync_requested > table.summary.resync_request;
    if (table.summary.state == TableState::kNeedsResync && !asked) return &table.summary;
  }
  return nullptr;
}

const CopyRecord* JobRecord::find_copy(const CopyId& copy) const {
  const auto table = tables.find(copy.table);
  if (table == tables.end()) return nullptr;
  const auto found = table->second.copies.find(copy.generation);
  return found == table->second.copies.end() ? nullptr : &found->second;
}

}  // namespace millrace
