#include "metadata/source_columns.h"

#include <algorithm>

namespace millrace {
namespace {

// Jobs look every few seconds, so what is unused for this long is of an earlier version.
constexpr std::chrono::seconds kSourceColumnsTtl = std::chrono::minutes(10);
constexpr std::int64_t kSourceColumnsMax = 50'000;

std::int64_t count_columns(const SourceColumns& table) {
  return std::max<std::int64_t>(1, std::ssize(table.columns) + std::ssize(table.unlogged));
}

}  // namespace

Cache<SourceColumns>& source_columns() {
  // Never destroyed: a task that does not answer is left running when the process exits.
  static auto* const cache = new Cache<SourceColumns>(
      system_clock(), {kSourceColumnsTtl, kSourceColumnsMax}, count_columns);
  return *cache;
}

void remember_columns(const std::string& fingerprint, Cache<SourceColumns>::Pointer columns) {
  source_columns().get(fingerprint, {}, [&] { return columns; });
}

}  // namespace millrace
