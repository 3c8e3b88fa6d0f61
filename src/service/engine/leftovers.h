#pragma once

#include <vector>

#include "core/job_options.h"
#include "core/table_extras.h"
#include "persist/job_record.h"

namespace millrace {

struct CopiedTable {
  FollowedTable table;
  TableExtras extras;
};

// The statements that give the copies what their sources have besides, in an order in which they
// can be run. What cannot be a statement is a comment. Does no I/O.
std::vector<Leftover> list_leftovers(const JobSpec& job, const std::vector<CopiedTable>& tables);

}  // namespace millrace
