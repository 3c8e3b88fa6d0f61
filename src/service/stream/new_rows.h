#pragma once

#include <functional>

#include "service/stream/plan.h"
#include "service/stream/target.h"

namespace millrace::stream {

// Runs `change`, which may rewrite the whole mirror and says whether it did. Then puts the rows
// that the mirror has gained, going by those of the plan's telling columns that it had before too.
// Equal rows are counted. `former` is of the mirror as it is before the change.
void put_new_rows(sqlite::Connection& connection, const FollowedTable& mirror, const Plan& plan,
                  const Lineage& former, Target& target, const std::function<bool()>& change);

}  // namespace millrace::stream
