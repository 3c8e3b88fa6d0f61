#include "sql/catalog_names.h"

#include <algorithm>
#include <optional>

#include "core/error.h"
#include "core/text.h"
#include "metadata/cached_catalog.h"
#include "sql/table_listing.h"

namespace millrace::sql {
namespace {

template <typename Load>
auto unless_missing(Load load) -> std::optional<decltype(load())> {
  try {
    return load();
  } catch (const Error& error) {
    if (error.reason() != Reason::kNotFound) throw;
    return std::nullopt;
  }
}

std::optional<std::string> closest_name(std::vector<std::string> names, const std::string& wanted) {
  if (std::ranges::count(names, wanted) != 0) return wanted;
  std::erase_if(names,
                [&](const std::string& name) { return !equals_ignoring_case(name, wanted); });
  if (names.size() > 1) {
    throw Error(Reason::kInvalid, "'{}' is ambiguous: there are {}. Write it in its own case.",
                wanted, join(names, " and "));
  }
  return names.empty() ? std::nullopt : std::optional(names.front());
}

}  // namespace

// The exact name is tried before any list, since a cached list lacks what is new.
CatalogDatabase find_catalog_database(CachedCatalog& catalog, const std::string& name,
                                      const Patience& patience) {
  const auto load = [&](const std::string& exact) {
    return unless_missing([&] { return CatalogDatabase{exact, catalog.tables(exact, patience)}; });
  };
  auto found = load(name);
  if (!found) {
    const auto other = closest_name(catalog.databases(patience), name);
    if (other && *other != name) found = load(*other);
  }
  if (found) return *std::move(found);
  throw Error(Reason::kNotFound,
              "database '{0}.{1}' does not exist. SHOW DATABASES FROM {0} lists them.",
              catalog.name(), name);
}

CatalogTable find_catalog_table(CachedCatalog& catalog, const TableName& name,
                                const Patience& patience) {
  const auto load = [&](const TableName& exact) {
    return unless_missing([&] { return CatalogTable{exact, catalog.table(exact, patience)}; });
  };
  auto found = load(name);
  if (!found) {
    const CatalogDatabase database = find_catalog_database(catalog, name.schema, patience);
    const TableName other{database.name,
                          closest_name(database.tables, name.table).value_or(name.table)};
    if (other != name) found = load(other);
  }
  if (found) return *std::move(found);
  throw_no_such_table(catalog.name() + '.' + name.qualified());
}

}  // namespace millrace::sql
