#pragma once

#include <functional>

#include "service/stream/state.h"
#include "service/stream/target.h"

namespace millrace::stream {

// Runs `change`, which may rewrite the whole mirror and says whether it did. Then puts the rows
// that the mirror has gained, going by those of the target's telling columns that it had before
// too. Equal rows are counted. `former` are the renames that the mirror had seen before.
void put_new_rows(sqlite::Connection& connection, const FollowedTable& mirror,
                  const Renames& former, Target& target, const std::function<bool()>& change);

}  // namespace millrace::stream
