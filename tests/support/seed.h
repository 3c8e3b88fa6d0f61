#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>

namespace millrace::harness {

// MILLRACE_SEED, or else a random one. It is printed either way.
inline std::uint64_t announced_seed() {
  const char* given = std::getenv("MILLRACE_SEED");
  const std::uint64_t seed = given != nullptr ? std::stoull(given) : std::random_device()();
  fmt::print("MILLRACE_SEED={} repeats these random choices.\n", seed);
  return seed;
}

}  // namespace millrace::harness
