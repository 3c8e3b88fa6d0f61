#pragma once

#include <memory>

#include "metadata/cached_catalog.h"

namespace millrace {

// Reports every property that is wrong. Throws them if they leave nothing to make. Does no I/O.
std::shared_ptr<CachedCatalog> make_catalog(CatalogDefinition definition, Findings& findings);

}  // namespace millrace
