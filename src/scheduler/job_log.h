#pragma once

#include <string_view>

#include "scheduler/job.h"

// What the service's log says of a job.
namespace millrace {

void log_event(const Job& job, std::string_view what);
void log_failure(const Job& job, const Failure& failure);
// Call it before the job takes `table` for its own. Says nothing if users would see no difference.
void log_table_change(const Job& job, const FollowedTable& table);
void log_verdict(const Job& job, const FollowedTable& table, bool repaired);

}  // namespace millrace
