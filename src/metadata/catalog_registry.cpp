#include "metadata/catalog_registry.h"

#include <utility>

#include "core/text.h"

namespace millrace {

std::shared_ptr<CachedCatalog> CatalogRegistry::find(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto found = catalogs_.find(to_lower(name));
  return found == catalogs_.end() ? nullptr : found->second;
}

std::shared_ptr<CachedCatalog> CatalogRegistry::get(std::string_view name) const {
  if (auto found = find(name)) return found;
  throw Error(Reason::kNotFound, "there is no catalog named {}. SHOW CATALOGS lists them.", name);
}

std::vector<std::shared_ptr<CachedCatalog>> CatalogRegistry::list() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<CachedCatalog>> all;
  all.reserve(catalogs_.size());
  for (const auto& [name, catalog] : catalogs_) all.push_back(catalog);
  return all;
}

// In both, the catalog that leaves outlives the lock: destroying it closes connections.
void CatalogRegistry::put(std::shared_ptr<CachedCatalog> catalog) {
  const std::lock_guard lock(mutex_);
  catalogs_[to_lower(catalog->name())].swap(catalog);
}

void CatalogRegistry::remove(std::string_view name) {
  decltype(catalogs_)::node_type gone;
  const std::lock_guard lock(mutex_);
  gone = catalogs_.extract(to_lower(name));
}

}  // namespace millrace
