#include <type_traits>

#include "core/json.h"
#include "persist/edit.h"

namespace millrace {

void to_json(Json& json, const JobStatus& value) { json = to_string(value); }
void from_json(const Json& json, JobStatus& value) {
  value = enum_from_json(json, JobStatus::kFinished);
}

MILLRACE_JSON_STRUCT(TableSummary, id, name, target, state, note, estimate, key, generations,
                     whole_generation, auditing, rows_read_at_once, resync_request)
MILLRACE_JSON_STRUCT(CopyRecord, progress, waiting, watermark)
MILLRACE_JSON_STRUCT(TableRecord, summary, copies, counted_from_generation, chunks_known,
                     chunks_done, rows_copied, resync_requested)
MILLRACE_JSON_STRUCT(JobCounts, succeeded, failed, canceled, rows, bytes)
MILLRACE_JSON_STRUCT(LastSplit, table, split)
MILLRACE_JSON_STRUCT(Leftover, table, target, kind, name, definition)
MILLRACE_JSON_STRUCT(JobRecord, id, uid, definition, created, status, failure, finishing, position,
                     commits, tables, counts, last_split, last_event_time, last_success_time,
                     restart_at, approved_changes, highest_id, leftovers, from_backup)
MILLRACE_JSON_STRUCT(User, name, admin, password_hash, created)
MILLRACE_JSON_STRUCT(StoredState, next_job_id, jobs, catalogs, users)

MILLRACE_JSON_STRUCT(JobCreated, job)
MILLRACE_JSON_STRUCT(StatusChanged, status, failure, failed_tasks, canceled_tasks)
MILLRACE_JSON_STRUCT(TablesChanged, removed, tables)
MILLRACE_JSON_STRUCT(CutOver, leftovers)
MILLRACE_JSON_STRUCT(JobAltered, definition, offset)
MILLRACE_JSON_STRUCT(ResyncRequested, table, request)
MILLRACE_JSON_STRUCT(SplitsCut, copy, splits, progress, audit)
MILLRACE_JSON_STRUCT(ChunkCopied, copy, split, rest, watermark, commits, rows, bytes, time, audit)
MILLRACE_JSON_STRUCT(LogApplied, position, commits, rows, bytes, last_event_time, time)
MILLRACE_JSON_STRUCT(CatalogDefined, catalog)
MILLRACE_JSON_STRUCT(CatalogDropped, name)
MILLRACE_JSON_STRUCT(UserDefined, user)
MILLRACE_JSON_STRUCT(UserDropped, name)

namespace {

template <std::size_t Index = 0>
void read_change(const Json& json, Edit& edit) {
  if constexpr (Index == std::variant_size_v<decltype(edit.change)>) {
    throw Error(Reason::kDamaged, "an edit is of the unknown kind {}", dump_json(json.at("edit")));
  } else {
    using Change = std::variant_alternative_t<Index, decltype(edit.change)>;
    if (json.at("edit") != Change::kName) return read_change<Index + 1>(json, edit);
    [[maybe_unused]] auto& change = edit.change.emplace<Index>();
    if constexpr (!std::is_empty_v<Change>) json.at("with").get_to(change);
  }
}

}  // namespace

void to_json(Json& json, const Edit& value) {
  std::visit(
      [&]<typename Change>(const Change& change) {
        json = {{"edit", Change::kName}, {"job", value.job}};
        if constexpr (!std::is_empty_v<Change>) json["with"] = change;
      },
      value.change);
}

void from_json(const Json& json, Edit& value) {
  value.job = json.at("job");
  read_change(json, value);
}

std::string encode(const Edit& edit) { return dump_json(edit); }
std::string encode(const StoredState& state) { return dump_json(state); }
std::string encode(const KeyRange& range) { return dump_json(range); }
Edit decode_edit(std::string_view text) { return parse_stored<Edit>(text); }
StoredState decode_state(std::string_view text) { return parse_stored<StoredState>(text); }
KeyRange decode_range(std::string_view text) { return parse_stored<KeyRange>(text); }

}  // namespace millrace
