#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/catalog.h"
#include "metadata/cache_ttl.h"
#include "metadata/manifest_cache.h"

namespace millrace {

// One row of catalog_meta_cache_statistics.
struct CacheReport {
  std::string catalog;
  std::string engine;
  std::string entry;
  CacheStatistics statistics;
};

// What a kind of catalog keeps of its tables.
struct CacheLayout {
  std::string_view entry = "schema";  // its name in reports
  // Where it is not set, kSchemaTtlProperty holds for the tables too.
  std::string_view ttl_property = kSchemaTtlProperty;
  std::shared_ptr<ManifestCache> manifests;  // of a lake, whose catalog fills it
};

// A catalog under its name, with caches that are its alone. Threads may share it. It never changes
// its definition: ALTER CATALOG puts another in its place.
class CachedCatalog {
 public:
  // Reports the cache properties that are wrong. Does no I/O.
  CachedCatalog(CatalogDefinition definition, std::unique_ptr<Catalog> remote, const Clock& clock,
                Findings& findings, CacheLayout layout = {});
  ~CachedCatalog();

  const std::string& name() const { return definition_.name; }
  const CatalogDefinition& definition() const { return definition_; }
  std::string type() const;
  // For what must not come from a cache.
  Catalog& remote() const { return *remote_; }

  // As in `Catalog`, with no remote call if the answer is cached. Names are matched exactly.
  std::vector<std::string> databases(const Patience& patience);
  std::vector<std::string> tables(const std::string& database, const Patience& patience);
  std::shared_ptr<const TableProvider> table(const TableName& name, const Patience& patience);

  // Each also forgets the lists that would name the thing, since it may be new or gone.
  void refresh();
  void refresh_database(const std::string& database);
  void refresh_table(const TableName& name);

  // Empty until the first look-up.
  std::vector<CacheReport> reports();

 private:
  struct Caches;
  Caches& caches();
  Caches* caches_if_made();

  CatalogDefinition definition_;
  std::unique_ptr<Catalog> remote_;
  const Clock& clock_;
  CacheLayout layout_;
  std::optional<std::chrono::seconds> names_ttl_;
  std::optional<std::chrono::seconds> tables_ttl_;
  std::mutex mutex_;  // guards the pointer below, which is set once
  std::unique_ptr<Caches> caches_;
};

}  // namespace millrace
