#include "service/engine/job_target.h"

#include <set>

#include "connectors/sqlite/store.h"
#include "core/target_name.h"
#include "core/text.h"
#include "platform/clock.h"
#include "service/engine/connectors.h"
#include "service/engine/job_status.h"
#include "service/engine/properties.h"
#include "sql/environment.h"

namespace millrace {
namespace {

// The same for every spelling of one table. In a catalog, letter case tells tables apart, and a
// target may name a schema other than the job's.
TableName place_of(const JobSpec& job, const TableSummary& table) {
  const JobDefinition& definition = job.definition;
  if (!definition.target_catalog.empty()) {
    return parse_target(table.target, definition.target_database);
  }
  return {to_lower(definition.target_database), to_lower(shown_target(job, table.target))};
}

void refuse_shared_slot(const JobSpec& job, const JobSpec& other) {
  const std::string slot = slot_name(job);
  const Endpoint& ours = job.options.endpoint;
  const Endpoint& theirs = other.options.endpoint;
  if (!slot.empty() && slot == slot_name(other) && theirs.host == ours.host &&
      theirs.port == ours.port) {
    throw Error(Reason::kInvalid, "job {} already reads the slot {}. Give each job its own.",
                other.definition.name, slot);
  }
}

void refuse_shared_tables(const std::set<TableName>& places, const Job& other) {
  for (const auto& [id, table] : other.record->tables) {
    if (table.summary.state == TableState::kSkipped ||
        !places.contains(place_of(*other.spec, table.summary))) {
      continue;
    }
    throw Error(Reason::kInvalid,
                "job {} already writes the table {}. Drop that job, or choose another database or "
                "target name.",
                other.record->definition.name, shown_target(*other.spec, table.summary.target));
  }
}

}  // namespace

void resolve_target(JobDefinition& job, const CatalogRegistry& catalogs) {
  if (equals_ignoring_case(job.target_catalog, sql::kEmbeddedCatalog)) job.target_catalog.clear();
  if (job.target_catalog.empty()) return embedded::Store::check_name(job.target_database);
  const auto catalog = catalogs.get(job.target_catalog);
  job.target_catalog = catalog->name();
  job.target_kind = catalog->remote().destination_kind();
  if (job.stream) {
    throw Error(Reason::kInvalid,
                "cdc_stream can only insert into an embedded table. To write to the catalog {0}, "
                "use FROM ... TO DATABASE {0}.NAME.",
                catalog->name());
  }
  if (job.target_kind.empty()) {
    throw Error(Reason::kInvalid,
                "the catalog {} can only be read. Write to a PostgreSQL or Iceberg catalog, or to "
                "an embedded database.",
                catalog->name());
  }
  if (job.target_database.empty() || !is_plain_text(job.target_database)) {
    throw Error(Reason::kInvalid, "the target's name is empty, is not UTF-8 text, or holds a NUL.");
  }
}

void check_target_remains(const JobDefinition& job, const CatalogRegistry& catalogs) {
  if (job.target_catalog.empty() ||
      catalogs.get(job.target_catalog)->remote().destination_kind() == job.target_kind) {
    return;
  }
  throw Error(Reason::kInvalid, "the catalog {} was changed meanwhile. Run the statement again.",
              job.target_catalog);
}

void refresh_targets(const JobDefinition& job, const std::vector<std::string>& targets,
                     const CatalogRegistry& catalogs) {
  const auto catalog = catalogs.find(job.target_catalog);
  if (!catalog) return;
  for (const std::string& target : targets) {
    catalog->refresh_table(parse_target(target, job.target_database));
  }
}

bool writes_to(const JobRecord& job, std::string_view database) {
  return job.status != JobStatus::kFinished && job.definition.target_catalog.empty() &&
         equals_ignoring_case(job.definition.target_database, database);
}

JobRecord new_record(const JobSpec& spec, const std::vector<FollowedTable>& tables) {
  JobRecord record{
      .uid = spec.uid, .definition = spec.definition, .created = system_clock().calendar_time()};
  for (FollowedTable table : tables) {
    table.id = std::ssize(record.tables) + 1;
    record.tables[table.id].summary = TableSummary::of(table);
  }
  return record;
}

// The destination knows its tables' owners only once they have started.
void refuse_clashes(const Scheduler& scheduler, const JobSpec& spec, const JobRecord& record) {
  std::set<TableName> places;
  for (const auto& [id, table] : record.tables) places.insert(place_of(spec, table.summary));
  for (const auto& [id, other] : scheduler.jobs()) {
    const JobDefinition& theirs = other.record->definition;
    if (other.record->status == JobStatus::kFinished || theirs.name == spec.definition.name) {
      continue;
    }
    refuse_shared_slot(spec, *other.spec);
    if (equals_ignoring_case(theirs.target_catalog, spec.definition.target_catalog)) {
      refuse_shared_tables(places, other);
    }
  }
}

}  // namespace millrace
