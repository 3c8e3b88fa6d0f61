#pragma once

#include <string>
#include <vector>

#include "metadata/catalog_registry.h"
#include "scheduler/scheduler_thread.h"

namespace millrace {

// The catalogs that the edit log holds. Connects to none of them.
std::unique_ptr<CatalogRegistry> restore_catalogs(const StoredState& state);

// Statements about catalogs. They connect on the caller's thread, with no lock held. The edit log
// and the registry then change together on the scheduler's, where jobs are created too: so no job
// can be given a catalog that is being dropped. DataFolder has the contracts.
class CatalogStatements {
 public:
  CatalogStatements(SchedulerThread& scheduler, CatalogRegistry& catalogs)
      : scheduler_(scheduler), catalogs_(catalogs) {}

  std::vector<std::string> create(const CatalogDefinition& definition, bool if_not_exists,
                                  const Patience& patience);
  std::vector<std::string> alter(const CatalogDefinition& changes, const Patience& patience);
  void drop(const std::string& name, bool if_exists);

 private:
  // False if another statement came first, so that `before` is no longer the one of that name.
  bool replace(const std::shared_ptr<CachedCatalog>& before,
               const std::shared_ptr<CachedCatalog>& after);

  SchedulerThread& scheduler_;
  CatalogRegistry& catalogs_;
};

}  // namespace millrace
