#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace millrace {

using Duration = std::chrono::nanoseconds;
using Instant = std::chrono::steady_clock::time_point;

// Calendar time. It may jump, so waits and time-outs use Instant.
using UnixMillis = std::int64_t;

// "2024-03-09 21:00:00", in UTC.
std::string format_utc(UnixMillis time);

inline double to_seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

inline Duration from_seconds(double seconds) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

}  // namespace millrace
