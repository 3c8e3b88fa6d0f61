#pragma once

#include <string>

#include "service/stream/plan.h"
#include "service/stream/target.h"

namespace millrace::stream {

// How the keyed target called `name` differs from what its mirror gives. Of several rows that give
// one key, it may have any.
Verdict compare_target(sqlite::Connection& connection, const std::string& name, Plan& plan,
                       Target& target);

}  // namespace millrace::stream
