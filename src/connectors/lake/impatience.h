#pragma once

#include <algorithm>
#include <string_view>

#include "core/error.h"
#include "core/patience.h"
#include "platform/clock.h"

namespace millrace::lake {

inline void require_patience(const Patience& patience, std::string_view awaited) {
  if (patience.stop.stop_requested()) throw Error(Reason::kCanceled, "the work was canceled.");
  if (has_run_out(patience))
    throw Error(Reason::kTimeout, "time ran out while waiting for {}.", awaited);
}

inline void pause_within(const Patience& patience, Duration pause) {
  sleep_unless_stopped(std::min(pause, patience.deadline - system_clock().now()), patience.stop);
}

}  // namespace millrace::lake
