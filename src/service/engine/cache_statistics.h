#pragma once

#include <memory>

#include "core/table_provider.h"
#include "metadata/catalog_registry.h"

namespace millrace {

// information_schema.catalog_meta_cache_statistics. Reading it connects to nothing.
std::shared_ptr<const TableProvider> make_cache_statistics(const CatalogRegistry& catalogs);

}  // namespace millrace
