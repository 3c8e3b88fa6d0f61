#pragma once

#include <functional>

#include "service/stream/target.h"

namespace millrace::stream {

// Runs `change`, which may rewrite the whole mirror and says whether it did. Then puts the rows
// that the mirror has gained, going by those of the target's telling columns that it had before
// too. Equal rows are counted.
void put_new_rows(sqlite::Connection& connection, const FollowedTable& mirror, Target& target,
                  const std::function<bool()>& change);

}  // namespace millrace::stream
