#pragma once

#include <stop_token>

#include "service/sync/plan.h"

namespace millrace::sync {

// `millrace sync`: the service's engine with one job, in the foreground and with no port.
//
// Returns when all that was asked is done, or on a stop. False if that cut --once short.
bool run(const Options& options, const std::stop_token& stop);

}  // namespace millrace::sync
