#include "service/monitor/api.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "sql/answer.h"

namespace millrace::monitor {
namespace {

constexpr std::string_view kJobsQuery = R"(
    SELECT j.*, coalesce(t.counts, '{}') AS TableCounts, coalesce(t.copied, 0) AS RowsCopied,
           coalesce(t.estimated, 0) AS RowsEstimated
    FROM jobs() AS j LEFT JOIN (
      SELECT JobName, json_group_object(State, n) AS counts, sum(copied) AS copied,
             sum(estimated) AS estimated
      FROM (SELECT JobName, State, count(*) AS n, sum(RowsCopied) AS copied,
                   sum(RowsEstimated) AS estimated
            FROM job_tables() GROUP BY JobName, State)
      GROUP BY JobName) AS t ON t.JobName = j.Name)";

constexpr std::string_view kTablesQuery = R"(
    SELECT * FROM job_tables()
    WHERE JobName = ? AND instr(lower(SourceSchema || '.' || SourceTable), lower(?))
    ORDER BY CASE WHEN State IN ('NEEDS_RESYNC', 'SKIPPED') THEN 0
                  WHEN State IN ('COPYING', 'CATCHING_UP') AND RowsCopied > 0 THEN 1
                  WHEN State IN ('LIVE', 'DROPPED') THEN 3 ELSE 2 END,
             SourceSchema, SourceTable
    LIMIT ?)";

// These hold JSON, which is nested rather than quoted.
constexpr auto kJobJsonColumns = std::to_array<std::string_view>(
    {"Properties", "CurrentOffset", "EndOffset", "LoadStatistic", "ErrorMsg", "TableCounts"});
constexpr auto kTaskJsonColumns =
    std::to_array<std::string_view>({"LoadStatistic", "RunningOffset"});

using JsonColumns = std::span<const std::string_view>;

std::string members_of(const sql::Answer& answer, const sql::Answer::Row& row, JsonColumns nested) {
  std::string json;
  for (std::size_t i = 0; i < answer.names.size(); ++i) {
    if (i > 0) json += ',';
    append_json_string(json, answer.names[i]);
    json += ':';
    if (row.cells[i].view().is_null()) {
      json += "null";
    } else if (row.number(i) || std::ranges::count(nested, answer.names[i]) != 0) {
      json += row.text(i);
    } else {
      append_json_string(json, row.text(i));
    }
  }
  return to_valid_utf8(json);
}

std::string array_of(const sql::Answer& answer, JsonColumns nested = {}) {
  const auto object_of = [&](const sql::Answer::Row& row) {
    return '{' + members_of(answer, row, nested) + '}';
  };
  return '[' + join_each(answer.rows, ",\n", object_of) + ']';
}

}  // namespace

std::string jobs_json(sql::Session& session) {
  return array_of(ask(session, fmt::format("{} ORDER BY j.Name", kJobsQuery)), kJobJsonColumns);
}

std::optional<std::string> job_json(sql::Session& session, const std::string& name,
                                    const TableChoice& choice) {
  const Value job = Value::text(name);
  const sql::Answer found = ask(session, fmt::format("{} WHERE j.Name = ?", kJobsQuery), {job});
  if (found.rows.empty()) return std::nullopt;
  const sql::Answer tables =
      ask(session, kTablesQuery,
          {job, Value::text(choice.match), Value::integer(choice.limit.value_or(-1))});
  const sql::Answer tasks =
      ask(session, "SELECT * FROM tasks() WHERE JobName = ? ORDER BY TaskId DESC", {job});
  return fmt::format("{{{},\n\"Tables\":{},\n\"Tasks\":{}}}",
                     members_of(found, found.rows.front(), kJobJsonColumns), array_of(tables),
                     array_of(tasks, kTaskJsonColumns));
}

std::string caches_json(sql::Session& session) {
  return array_of(ask(session, "SELECT * FROM information_schema.catalog_meta_cache_statistics"));
}

}  // namespace millrace::monitor
