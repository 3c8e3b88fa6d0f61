#pragma once

#include <string>

#include "service/stream/plan.h"
#include "service/stream/target.h"

namespace millrace::stream {

// How the keyed target called `name` differs from what its mirror gives. Of several rows that give
// one key, it may have any. Its other rows count as extra only if the mirror is whole.
Verdict compare_target(sqlite::Connection& connection, const std::string& name, Plan& plan,
                       Target& target, bool is_mirror_whole);

}  // namespace millrace::stream
