#include "sql/environment.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "metadata/catalog_registry.h"

namespace millrace::sql {

std::vector<Database> Namespace::databases() const {
  std::vector<Database> all;
  for (const ProvidedTable& table : provided) {
    const bool listed = std::ranges::find(all, table.database, &Database::name) != all.end();
    if (!table.database.empty() && !listed) all.push_back({table.database});
  }
  for (const std::string& name : directory->names()) {
    if (const auto file = directory->find(name)) all.push_back({name, *file});
  }
  std::ranges::sort(all, {}, [](const Database& database) { return to_lower(database.name); });
  return all;
}

const ProvidedTable* Namespace::find_provided(std::string_view database,
                                              std::string_view name) const {
  const auto found = std::ranges::find_if(provided, [&](const ProvidedTable& table) {
    return equals_ignoring_case(table.database, database) && equals_ignoring_case(table.name, name);
  });
  return found == provided.end() ? nullptr : &*found;
}

std::shared_ptr<CachedCatalog> Environment::catalog_of(const ObjectName& name) const {
  const std::string& wanted = name.catalog.empty() ? current_catalog : name.catalog;
  if (wanted.empty() || equals_ignoring_case(wanted, kEmbeddedCatalog)) return nullptr;
  const bool is_system_table =
      !name.database.empty() && names.find_provided(name.database, name.table) != nullptr;
  if (name.catalog.empty() && is_system_table) return nullptr;
  return names.catalogs != nullptr ? names.catalogs->get(wanted) : CatalogRegistry().get(wanted);
}

const std::string& Environment::database_of(const ObjectName& name) const {
  if (!name.database.empty()) return name.database;
  if (!current_database.empty()) return current_database;
  throw Error(Reason::kNotFound, "no database is selected{}. Run USE, or name the database.",
              name.table.empty() ? "" : fmt::format(" for table '{}'", name.table));
}

void Environment::require_embedded(const ObjectName& name) const {
  if (const auto catalog = catalog_of(name)) {
    throw Error(Reason::kReadOnly,
                "the catalog {} is read-only here. Make the change on its server, or run SWITCH {} "
                "for the embedded store.",
                catalog->name(), kEmbeddedCatalog);
  }
}

Database Environment::resolve(const ObjectName& name) const {
  require_embedded(name);
  const std::string& wanted = database_of(name);
  for (const ProvidedTable& table : names.provided) {
    if (equals_ignoring_case(table.database, wanted)) return {table.database};
  }
  if (const auto file = names.directory->find(wanted)) return {file->stem().string(), *file};
  throw Error(Reason::kNotFound, "database '{}' does not exist. SHOW DATABASES lists them.",
              wanted);
}

Patience Environment::patience(std::stop_token stop) const {
  return {std::move(stop), std::chrono::steady_clock::now() + variables.query_timeout()};
}

}  // namespace millrace::sql
