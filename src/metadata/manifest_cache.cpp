#include "metadata/manifest_cache.h"

#include "core/text.h"
#include "metadata/cache_ttl.h"

namespace millrace {

std::shared_ptr<ManifestCache> make_manifest_cache(const Properties& properties,
                                                   std::string_view prefix, const Clock& clock,
                                                   Findings& findings) {
  constexpr std::int64_t kMegabytesMax = std::int64_t{1} << 20U;
  const auto given = [&](std::string_view key, std::string_view fallback) {
    const auto found = properties.find(fmt::format("{}{}", prefix, key));
    return to_lower(found == properties.end() ? fallback : trim(found->second));
  };
  CachePolicy policy{resolve_ttl(properties, fmt::format("{}ttl-second", prefix),
                                 std::chrono::hours(48), findings)};
  const std::string capacity = given("capacity-mb", "1024");
  const std::int64_t megabytes = parse_number<std::int64_t>(capacity).value_or(-1);
  if (megabytes < 0 || megabytes > kMegabytesMax) {
    findings.problem("{}capacity-mb is '{}'. Give a whole number from 0 to {}.", prefix, capacity,
                     kMegabytesMax);
  } else {
    policy.capacity = megabytes << 20U;
  }
  const std::string enabled = given("enable", "true");
  if (enabled != "true" && enabled != "false")
    findings.problem("{}enable is '{}'. Use true or false.", prefix, enabled);
  if (enabled == "false") policy.ttl = std::chrono::seconds(0);
  return std::make_shared<ManifestCache>(
      clock, policy, [](const ParsedManifest& manifest) { return manifest.memory_bytes; });
}

}  // namespace millrace
