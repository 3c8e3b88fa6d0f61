#include "service/engine/job_status.h"

#include <algorithm>

#include "core/encoding.h"
#include "core/text.h"
#include "service/engine/connectors.h"

namespace millrace {
namespace {

std::string json_string(std::string_view text) {
  std::string json;
  append_json_string(json, text);
  return json;
}

std::string bound_json(const std::optional<Key>& key) {
  if (!key) return "null";
  return '[' +
         join_each(*key, ",",
                   [](const Value& value) {
                     const std::string text = to_display(value.view());
                     return value.view().kind() == ValueKind::kInteger ? text : json_string(text);
                   }) +
         ']';
}

UnixMillis oldest_pending(const Job& job) {
  const RunningTask* turn = job.find_running<ApplyLog>();
  return turn != nullptr ? turn->control->oldest_pending() : 0;
}

}  // namespace

std::string_view health_of(const Job& job) {
  const JobRecord& record = *job.record;
  if (record.status == JobStatus::kFinished) return "STOPPED";
  const auto needs_resync = [](const auto& entry) {
    return entry.second.summary.state == TableState::kNeedsResync;
  };
  if (!record.failure)
    return std::ranges::any_of(record.tables, needs_resync) ? "NEEDS_ACTION" : "OK";
  if (record.failure->reason == Reason::kPausedByUser) return "STOPPED";
  return record.failure->passing() ? "RETRYING" : "NEEDS_ACTION";
}

std::string runtime_message(const Job& job) {
  for (const auto& [id, task] : job.session.tasks) {
    const std::string what = task.control->waiting_for();
    if (!what.empty()) return fmt::format("Waiting for {}.", what);
  }
  if (!job.session.postponed.empty())
    return "Waiting: " + job.session.postponed.begin()->second.why;
  if (job.record->status != JobStatus::kRunning) return "";
  const auto loading = std::ranges::count_if(
      job.record->tables, [](const auto& entry) { return is_loading(entry.second.summary.state); });
  if (loading == 0) return "";
  return fmt::format("Copying {} of {} tables.", loading, job.record->tables.size());
}

std::string slot_name(const JobSpec& spec) {
  return source_connector(spec.definition.source_kind).slot_name(spec);
}

std::optional<std::int64_t> lag_seconds(const Job& job, UnixMillis now) {
  if (job.record->status == JobStatus::kFinished) return std::nullopt;
  UnixMillis current_as_of = oldest_pending(job);
  if (current_as_of == 0) {
    current_as_of = job.caught_up ? now : std::max(job.caught_up_at, job.record->last_event_time);
  }
  if (current_as_of == 0) return std::nullopt;
  return std::max<std::int64_t>(now - current_as_of, 0) / 1000;
}

std::optional<std::int64_t> lag_bytes(const Job& job) {
  if (job.caught_up && oldest_pending(job) == 0) return 0;
  return job.log_status ? job.log_status->bytes_behind : std::nullopt;
}

std::optional<std::int64_t> eta_seconds(const Job& job, const TableRecord& table, Instant now) {
  if (table.summary.state == TableState::kLive) return 0;
  const auto pace = job.paces.find(table.summary.id);
  const std::int64_t rows_left = table.summary.estimate.rows - table.rows_copied;
  if (pace == job.paces.end() || pace->second.rows == 0 || rows_left < 0) return std::nullopt;
  const double seconds_per_row =
      to_seconds(now - pace->second.since) / static_cast<double>(pace->second.rows);
  return static_cast<std::int64_t>(seconds_per_row * static_cast<double>(rows_left));
}

std::string failure_json(const Failure& failure) {
  const ErrorPolicy& policy = policy_of(failure.reason);
  return fmt::format(R"({{"code":"{}","reason":"{}","msg":{}}})", policy.code, policy.word,
                     json_string(failure.message));
}

std::string load_statistic_json(std::int64_t rows, std::int64_t bytes) {
  return fmt::format(R"({{"scannedRows":{},"loadBytes":{},"filteredRows":0}})", rows, bytes);
}

std::string position_json(const JobSpec& spec, const LogPosition& position) {
  Properties members = source_connector(spec.definition.source_kind).describe(position);
  members["splitId"] = "binlog-split";
  return encode(members);
}

std::string split_json(const JobSpec& spec, const TableSummary& table, const Split& split,
                       const std::optional<LogPosition>& watermark) {
  std::string id = fmt::format("{}:{}", table.name.qualified(), split.id.number);
  if (split.id.part != 0) id += fmt::format(".{}", split.id.part);
  return fmt::format(
      R"({{"splitId":{},"tableId":{},"splitKey":[{}],"splitStart":{},"splitEnd":{},"highWatermark":{}}})",
      json_string(id), json_string(table.name.qualified()), join_each(table.key, ",", json_string),
      bound_json(split.range.after), bound_json(split.range.through),
      watermark ? encode(source_connector(spec.definition.source_kind).describe(*watermark))
                : "null");
}

std::string offset_json(const Job& job, const std::optional<LastSplit>& split,
                        const std::optional<LogPosition>& position) {
  if (!split) return position ? position_json(*job.spec, *position) : "";
  const auto table = job.record->tables.find(split->table);
  if (table == job.record->tables.end()) return "[]";
  return '[' + split_json(*job.spec, table->second.summary, split->split, std::nullopt) + ']';
}

std::string current_offset_json(const Job& job) {
  const JobRecord& record = *job.record;
  if (!record.is_loading()) return offset_json(job, std::nullopt, record.position);
  return record.last_split ? offset_json(job, record.last_split, std::nullopt) : "[]";
}

std::string end_offset_json(const Job& job) {
  std::optional<LogPosition> end = job.record->position;
  if (job.log_status) raise_to(end, job.log_status->end);
  return offset_json(job, std::nullopt, end);
}

}  // namespace millrace
