#pragma once

#include <stop_token>

#include "core/time.h"

namespace millrace {

// How long a statement will wait for another system.
struct Patience {
  std::stop_token stop;
  Instant deadline = Instant::max();
};

}  // namespace millrace
