#include "metadata/cache_ttl.h"

#include "core/text.h"

namespace millrace {

std::optional<std::chrono::seconds> resolve_ttl(const Properties& properties, std::string_view key,
                                                std::chrono::seconds fallback, Findings& findings) {
  const auto given = properties.find(key);
  if (given == properties.end()) return fallback;
  const auto seconds = parse_number<std::int64_t>(trim(given->second));
  if (seconds == -1) return std::nullopt;
  if (seconds && *seconds >= 0) return std::chrono::seconds(*seconds);
  findings.problem("{} is '{}'. Give whole seconds, 0 for no cache, or -1 for no expiry.", key,
                   given->second);
  return fallback;
}

}  // namespace millrace
