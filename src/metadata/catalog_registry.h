#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "metadata/cached_catalog.h"

namespace millrace {

// The catalogs that exist now, by name, ignoring case. Threads may share it, and no call does I/O.
// A handle stays usable after its catalog is altered or dropped.
class CatalogRegistry {
 public:
  // Null if there is none.
  std::shared_ptr<CachedCatalog> find(std::string_view name) const;
  // Throws kNotFound if there is none.
  std::shared_ptr<CachedCatalog> get(std::string_view name) const;
  // In order of name.
  std::vector<std::shared_ptr<CachedCatalog>> list() const;

  // Takes the place of any other of that name.
  void put(std::shared_ptr<CachedCatalog> catalog);
  void remove(std::string_view name);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<CachedCatalog>> catalogs_;  // by name in lower case
};

}  // namespace millrace
