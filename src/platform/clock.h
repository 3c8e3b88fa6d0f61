#pragma once

#include <stop_token>

#include "core/patience.h"
#include "core/time.h"

namespace millrace {

class Clock {
 public:
  virtual ~Clock() = default;
  virtual Instant now() const = 0;
  virtual UnixMillis calendar_time() const = 0;
  // For short waits only: nothing interrupts it.
  virtual void sleep(Duration duration) = 0;
};

Clock& system_clock();

// False if a stop was requested before the time had passed.
bool sleep_unless_stopped(Duration duration, const std::stop_token& stop);

bool has_run_out(const Patience& patience);

}  // namespace millrace
