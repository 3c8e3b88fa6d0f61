#pragma once

#include <vector>

#include "core/destination.h"
#include "core/job_options.h"
#include "core/source.h"

namespace millrace {

// A source table as this job would follow it: WAITING, or SKIPPED with the reason as its note.
// It has no id yet.
FollowedTable plan_table(const SourceTable& found, const JobOptions& options);

// Everything that CREATE JOB checks at either end. Changes nothing, and returns the planned tables.
std::vector<FollowedTable> check_job(const JobOptions& options, Source& source,
                                     Destination& destination, Findings& findings);

}  // namespace millrace
