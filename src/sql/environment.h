#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/database_directory.h"
#include "core/table_provider.h"
#include "sql/syntax/statement.h"
#include "sql/variables.h"

namespace millrace {
class CachedCatalog;
class CatalogRegistry;
}  // namespace millrace

namespace millrace::sql {

inline constexpr std::string_view kEmbeddedCatalog = "internal";

// A table that is computed. With no database it is a table function, written `name()`.
struct ProvidedTable {
  std::string database;
  std::string name;
  std::shared_ptr<const TableProvider> provider;
  // Those whose text is compared without regard to letter case.
  std::vector<std::string> caseless_columns;
  // Set if the table describes the embedded store: gives its like for an outside catalog.
  std::function<std::shared_ptr<const TableProvider>(std::shared_ptr<CachedCatalog>)> describing;
};

struct Database {
  std::string name;            // in its own letter case
  std::filesystem::path file;  // empty if it holds only provided tables
};

// What names can refer to. Letter case is ignored, except inside catalogs.
struct Namespace {
  const DatabaseDirectory* directory = nullptr;
  std::vector<ProvidedTable> provided;
  const CatalogRegistry* catalogs = nullptr;
  const EmbeddedStatistics* statistics = nullptr;

  // In alphabetical order.
  std::vector<Database> databases() const;
  const ProvidedTable* find_provided(std::string_view database, std::string_view name) const;
  // Of an embedded table. Never null; cheap, and waits for no job.
  StatisticsPtr statistics_of(std::string_view database, std::string_view table) const {
    return statistics != nullptr ? statistics->find(database, table) : unknown_statistics();
  }
};

// All that a statement can see.
struct Environment {
  Namespace names;
  Variables variables;
  std::string user;
  std::uint32_t connection_id = 0;
  std::string current_database;
  std::string current_catalog;  // empty for the embedded store

  // The catalog that `name` gives, or else the current one; null for the embedded store. Our own
  // system tables need no catalog wherever one is. Throws kNotFound if there is no such catalog.
  std::shared_ptr<CachedCatalog> catalog_of(const ObjectName& name) const;
  // The database that `name` gives, or else the current one. Throws kNotFound if there is none.
  const std::string& database_of(const ObjectName& name) const;
  // Throws kReadOnly if `name` is in another catalog than the embedded store.
  void require_embedded(const ObjectName& name) const;
  // Its database in the embedded store. Throws as the above do.
  Database resolve(const ObjectName& name) const;

  // For a statement that starts now.
  Patience patience(std::stop_token stop) const;
};

}  // namespace millrace::sql
