#pragma once

#include <vector>

#include "core/destination.h"
#include "core/job_options.h"
#include "core/source.h"

namespace millrace {

// A source table as this job would follow it: WAITING, or SKIPPED with the reason as its note.
// It has no id yet.
FollowedTable plan_table(const SourceTable& found, const JobOptions& options);

void estimate_sizes(std::vector<FollowedTable>& tables, Source& source);

// Why a table with no key is too large, by its estimate, to be read at once. Empty if it is not.
std::string oversized_bag(const FollowedTable& table, const JobOptions& options);

// The message of the kDestinationConflict that `attempt` throws; empty if it throws none.
std::string conflict_of(const std::function<void()>& attempt);

// What CREATE JOB checks of the tables at the source. Changes nothing, and returns them as planned.
std::vector<FollowedTable> check_tables(const JobOptions& options, Source& source,
                                        Findings& findings);

}  // namespace millrace
