#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "metadata/catalog_registry.h"
#include "scheduler/scheduler.h"

// Where a job writes, and whether it may.
namespace millrace {

// Checks the target of a new job. For a catalog, sets `target_kind` and the name's own spelling.
void resolve_target(JobDefinition& job, const CatalogRegistry& catalogs);
// Throws if the catalog has been dropped since then, or is of another kind.
void check_target_remains(const JobDefinition& job, const CatalogRegistry& catalogs);

// Makes a catalog forget what it has cached of the job's tables, which the job may have changed.
void refresh_targets(const JobDefinition& job, const std::vector<std::string>& targets,
                     const CatalogRegistry& catalogs);

// Whether it is unfinished, and has this embedded database as its target.
bool writes_to(const JobRecord& job, std::string_view database);
// The record of a job that is about to be created with these tables.
JobRecord new_record(const JobSpec& spec, const std::vector<FollowedTable>& tables);
// Throws if another job has the new one's slot, or one of its tables.
void refuse_clashes(const Scheduler& scheduler, const JobSpec& spec, const JobRecord& record);

}  // namespace millrace
