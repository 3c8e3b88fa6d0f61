#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

namespace millrace::harness {

// Only a failing test waits this long. It exceeds the longest pause between a job's retries.
constexpr std::chrono::seconds kPatience{60};

// Whether `holds` returned true within kPatience.
template <typename Condition>
[[nodiscard]] bool eventually(Condition holds) {
  constexpr std::chrono::milliseconds kLongestPause{50};
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  for (std::chrono::milliseconds pause{1}; !holds(); pause = std::min(2 * pause, kLongestPause)) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

}  // namespace millrace::harness
