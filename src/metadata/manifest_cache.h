#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "core/job_definition.h"
#include "metadata/cache.h"

namespace millrace {

// A lake's list of data or delete files. It never changes, so it is cached by its path.
struct ParsedManifest {
  virtual ~ParsedManifest() = default;
  std::int64_t memory_bytes = 0;
};

using ManifestCache = Cache<ParsedManifest>;

// Reads `prefix` followed by enable, capacity-mb and ttl-second, and reports what is wrong.
std::shared_ptr<ManifestCache> make_manifest_cache(const Properties& properties,
                                                   std::string_view prefix, const Clock& clock,
                                                   Findings& findings);

}  // namespace millrace
