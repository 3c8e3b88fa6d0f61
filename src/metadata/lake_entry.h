#pragma once

#include <memory>
#include <string_view>

#include "core/catalog.h"
#include "metadata/manifest_cache.h"

namespace millrace {

// What the lake module exports, under the name below.
struct LakeEntry {
  const char* version;  // the two share C++ types, so they must be of one build
  // `type` is iceberg or paimon.
  std::unique_ptr<Catalog> (*make_catalog)(std::string_view type, const Properties& properties,
                                           std::shared_ptr<ManifestCache> manifests);
};

inline constexpr const char* kLakeEntryName = "millrace_lake_entry";

}  // namespace millrace
