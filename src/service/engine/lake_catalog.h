#pragma once

#include <memory>
#include <string>

#include "core/catalog.h"
#include "metadata/manifest_cache.h"

namespace millrace {

// A catalog of the lake module, which it loads when it is first used. So a service starts, and runs
// its other jobs, without the module. `type` is iceberg or paimon.
std::unique_ptr<Catalog> make_lake_catalog(std::string type, Properties properties,
                                           std::shared_ptr<ManifestCache> manifests);

}  // namespace millrace
