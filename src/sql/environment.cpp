#include "sql/environment.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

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

Database Environment::resolve(const ObjectName& name) const {
  require_embedded_catalog(name.catalog);
  const std::string& wanted = name.database.empty() ? current_database : name.database;
  if (wanted.empty()) {
    throw Error(Reason::kNotFound, "no database is selected{}. Run USE, or name the database.",
                name.table.empty() ? "" : fmt::format(" for table '{}'", name.table));
  }
  for (const ProvidedTable& table : names.provided) {
    if (equals_ignoring_case(table.database, wanted)) return {table.database};
  }
  if (const auto file = names.directory->find(wanted)) return {file->stem().string(), *file};
  throw Error(Reason::kNotFound, "database '{}' does not exist. SHOW DATABASES lists them.",
              wanted);
}

void require_embedded_catalog(std::string_view catalog) {
  if (catalog.empty() || equals_ignoring_case(catalog, kEmbeddedCatalog)) return;
  throw Error(Reason::kNotFound, "catalog '{}' does not exist. The only one is '{}'.", catalog,
              kEmbeddedCatalog);
}

}  // namespace millrace::sql
