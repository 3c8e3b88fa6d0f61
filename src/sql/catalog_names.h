#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sql/environment.h"

// Names in outside catalogs. Each matches exactly, or else ignoring case if only one thing does.
// All throw kNotFound.
namespace millrace::sql {

struct CatalogDatabase {
  std::string name;  // in its own letter case
  std::vector<std::string> tables;
};

struct CatalogTable {
  TableName name;  // in its own letter case
  std::shared_ptr<const TableProvider> provider;
};

CatalogDatabase find_catalog_database(CachedCatalog& catalog, const std::string& name,
                                      const Patience& patience);

CatalogTable find_catalog_table(CachedCatalog& catalog, const TableName& name,
                                const Patience& patience);

}  // namespace millrace::sql
