#pragma once

#include <cstdint>
#include <random>

#include "core/time.h"

namespace millrace::simulation {

// The standard fixes the engine's output but not that of its distributions, so none is used.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t bound) { return engine_() % bound; }
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(below(high - low + 1));
  }
  bool one_in(std::size_t count) { return below(count) == 0; }
  Duration up_to(Duration longest) { return Duration(between(1, longest.count())); }

 private:
  std::mt19937_64 engine_;
};

}  // namespace millrace::simulation
