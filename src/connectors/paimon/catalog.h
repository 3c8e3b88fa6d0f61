#pragma once

#include <memory>

#include "core/catalog.h"
#include "metadata/manifest_cache.h"

namespace millrace::paimon {

// Its tables lie at warehouse/DATABASE.db/TABLE. Throws kInvalid for properties that cannot work.
std::unique_ptr<Catalog> make_catalog(const Properties& properties,
                                      std::shared_ptr<ManifestCache> manifests);

}  // namespace millrace::paimon
