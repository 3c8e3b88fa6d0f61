#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "core/error.h"
#include "core/job_definition.h"

namespace millrace {

inline constexpr std::string_view kSchemaTtlProperty = "schema.cache.ttl-second";
inline constexpr std::chrono::seconds kDefaultCacheTtl = std::chrono::hours(24);

// What a TTL property means for `CachePolicy::ttl`. Unset: `fallback`. -1: entries never expire.
// 0: there is no cache. Above 0: seconds since the last use. Anything else is a problem.
std::optional<std::chrono::seconds> resolve_ttl(const Properties& properties, std::string_view key,
                                                std::chrono::seconds fallback, Findings& findings);

}  // namespace millrace
