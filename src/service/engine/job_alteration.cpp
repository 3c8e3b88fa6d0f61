#include "service/engine/job_alteration.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/text.h"
#include "replication/table_plan.h"
#include "service/engine/connectors.h"
#include "service/engine/killable.h"
#include "service/engine/properties.h"

namespace millrace {
namespace {

void require_unchanged(std::string_view what, std::string_view before, std::string_view after) {
  if (before == after) return;
  throw Error(Reason::kInvalid,
              "ALTER JOB cannot change {} from '{}' to '{}'. Create another job for that.", what,
              before, after);
}

// Only in the embedded store does a database's name ignore case.
std::string target_of(const JobDefinition& job) {
  if (job.target_catalog.empty()) return to_lower(job.target_database);
  return to_lower(job.target_catalog) + '.' + job.target_database;
}

std::vector<std::string> problems_of(const JobSpec& spec, Connectors& connectors,
                                     const std::stop_token& stop) {
  Findings findings;
  try {
    check_tables(spec.options, *Killable(connectors.make_source(spec), stop), findings);
  } catch (const Error&) {
    // That it cannot connect any more may be the very reason for the change.
    return {};
  }
  return findings.problems();
}

bool changes_columns(const JobDefinition& before, const JobDefinition& after) {
  return std::ranges::any_of(after.source, [&](const auto& property) {
    return property.first.ends_with("clude_columns") &&
           std::ranges::count(before.source, property) == 0;
  });
}

void warn_of_unpurged(const JobRecord& job, const JobSpec& before, const JobSpec& after,
                      Findings& findings) {
  if (!changes_columns(before.definition, after.definition)) return;
  if (job.status == JobStatus::kPaused)
    findings.warning(
        "the job is paused, so its copies keep all their columns until it runs again.");
  if (source_connector(after.definition.source_kind).shows_renames) return;
  const TableSelection& selection = after.options.selection;
  for (const auto& [id, table] : job.tables) {
    const TableSummary& summary = table.summary;
    if (is_followed(summary.state) || !selection.includes(summary.name) ||
        selection.column_choice(summary.name) ==
            before.options.selection.column_choice(summary.name))
      continue;
    findings.warning(
        "{} is {}. If a column has taken the name of another since, any copy of the table keeps "
        "its values under the old name until it is copied again.",
        summary.name.qualified(), to_string(summary.state));
  }
}

}  // namespace

Alteration merge_changes(JobDefinition definition, JobDefinition changes) {
  if (!changes.source_kind.empty())
    require_unchanged("the kind of source", definition.source_kind, changes.source_kind);
  if (!changes.target_database.empty()) {
    require_unchanged("the target", target_of(definition), target_of(changes));
  }
  for (const char* key : {"slot_name", "publication_name", "type", "table"}) {
    if (!changes.source.contains(key)) continue;
    const auto old = definition.source.find(key);
    require_unchanged(key, old == definition.source.end() ? "" : old->second, changes.source[key]);
  }
  if (changes.stream && changes.stream != definition.stream) {
    throw Error(Reason::kInvalid,
                "ALTER JOB cannot change what a job inserts, only the arguments of its cdc_stream. "
                "Create another job for that.");
  }
  Alteration alteration;
  if (const auto offset = changes.properties.extract("offset"))
    alteration.offset = trim(offset.mapped());
  if (const auto offset = changes.source.extract("offset");
      offset && offset.mapped() != definition.source["offset"]) {
    alteration.offset = trim(offset.mapped());
  }
  std::erase_if(definition.source,
                [](const auto& entry) { return entry.first == "offset" && entry.second.empty(); });
  if (alteration.offset && !alteration.offset->starts_with('{')) {
    throw Error(Reason::kInvalid,
                "offset is '{}', but ALTER JOB can only move to a position in JSON. To copy "
                "again, run RESYNC JOB.",
                *alteration.offset);
  }
  merge_properties(definition.properties, changes.properties);
  merge_properties(definition.source, changes.source);
  merge_properties(definition.target, changes.target);
  alteration.definition = std::move(definition);
  return alteration;
}

void check_alteration(const JobRecord& job, const JobSpec& before, const JobSpec& after,
                      Connectors& connectors, Findings& findings, const std::stop_token& stop) {
  require_unchanged("the source's database", before.options.endpoint.database,
                    after.options.endpoint.database);
  warn_of_weaker_tls(before.definition.source, after.definition.source, findings);
  Findings found;
  std::vector<FollowedTable> tables =
      check_tables(after.options, *Killable(connectors.make_source(after), stop), found);
  const std::vector<std::string> known =
      found.problems().empty() ? found.problems() : problems_of(before, connectors, stop);
  for (const std::string& problem : found.problems()) {
    if (std::ranges::count(known, problem) == 0) findings.problem("{}", problem);
  }
  for (const std::string& warning : found.warnings()) findings.warning("{}", warning);

  warn_of_unpurged(job, before, after, findings);

  std::map<TableName, const TableSummary*> followed;
  for (const auto& [id, table] : job.tables) followed[table.summary.name] = &table.summary;
  for (const FollowedTable& table : tables) {
    const TableName& name = table.schema.name;
    if (followed.contains(name) && table.target != followed[name]->target &&
        table.target != before.options.selection.target_name(name)) {
      findings.warning("{} keeps the name {} in the destination.", name.qualified(),
                       followed[name]->target);
    }
  }
  std::erase_if(tables,
                [&](const FollowedTable& table) { return followed.contains(table.schema.name); });
  // One that is added later is copied, whatever the offset.
  for (FollowedTable& table : tables) table.whole = table.whole || job.position.has_value();
  Killable(connectors.make_destination(after), stop)
      ->check(tables, after.options.existing_tables, findings);
}

void check_offset(const JobRecord& job, JobSpec spec, const std::string& offset,
                  Connectors& connectors, const std::stop_token& stop) {
  // A table that is only catching up, as after a move back, may be stuck until the next move.
  const bool copies = std::ranges::any_of(job.tables, [](const auto& entry) {
    const TableState state = entry.second.summary.state;
    return state == TableState::kWaiting || state == TableState::kCopying;
  });
  if (copies || !job.position || job.restart_at == "") {
    throw Error(Reason::kInvalid,
                "the offset cannot move while tables are being copied. Wait for the job first.");
  }
  spec.options.start = StartMode::kPosition;
  spec.options.start_position = offset;
  // Only its form: the rest of what CREATE asks of an offset is about a new log.
  Findings findings;
  source_connector(spec.definition.source_kind).check_properties(spec, findings);
  for (const std::string& problem : findings.problems()) {
    if (problem.starts_with("offset is")) throw Error(Reason::kInvalid, "{}", problem);
  }
  try {
    Killable(connectors.make_source(spec), stop)->check_start();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    throw Error(Reason::kInvalid, "the job cannot move to the offset {}: {}", offset,
                trim(message.substr(0, message.find(kCopyAgainRemedy))));
  }
}

}  // namespace millrace
