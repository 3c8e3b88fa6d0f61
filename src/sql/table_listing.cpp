#include "sql/table_listing.h"

#include <algorithm>
#include <optional>

#include "core/error.h"
#include "core/text.h"
#include "metadata/cached_catalog.h"
#include "platform/sqlite.h"
#include "platform/sqlite_types.h"
#include "sql/catalog_names.h"

namespace millrace::sql {
namespace {

bool is_hidden(std::string_view name) { return to_lower(name).starts_with("_millrace"); }

std::vector<ListedColumn> stored_columns(sqlite::Connection& file, std::string_view table) {
  std::vector<ListedColumn> columns;
  sqlite::Statement rows =
      file.prepare(R"(SELECT name, type, "notnull", pk FROM pragma_table_xinfo(?))");
  for (rows.with(table); rows.step();) {
    if (is_hidden(rows.text(0))) continue;
    const auto key_position = static_cast<int>(rows.integer(3));
    columns.push_back({rows.text(0),
                       sqlite::parse_declared_type(rows.text(1)).value_or(ColumnType{}),
                       rows.integer(2) == 0 && key_position == 0, key_position});
  }
  return columns;
}

std::vector<ListedTable> stored_tables(const Database& database, Detail detail,
                                       std::optional<std::string_view> only) {
  sqlite::Connection file(database.file, sqlite::Connection::Mode::kReadOnly);
  sqlite::Statement rows = file.prepare(
      "SELECT name, iif(type = 'view', 'VIEW', 'BASE TABLE') FROM sqlite_schema "
      "WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'");
  std::vector<ListedTable> tables;
  while (rows.step()) {
    ListedTable table{rows.text(0), rows.text(1)};
    if (is_hidden(table.name) || (only && !equals_ignoring_case(table.name, *only))) continue;
    if (detail == Detail::kColumns) table.columns = stored_columns(file, table.name);
    tables.push_back(std::move(table));
  }
  return tables;
}

ListedTable listed(const ProvidedTable& provided, std::string_view kind = "SYSTEM VIEW") {
  ListedTable table{provided.name, std::string(kind)};
  for (const Column& column : provided.provider->columns()) {
    table.columns.push_back({column.name, column.type, column.nullable});
  }
  int position = 0;
  for (const std::size_t column : provided.provider->key()) {
    table.columns[column].key_position = ++position;
  }
  std::erase_if(table.columns, [](const ListedColumn& column) { return is_hidden(column.name); });
  return table;
}

// A catalog's listing does not tell views from tables.
constexpr std::string_view kCatalogTableKind = "BASE TABLE";

}  // namespace

std::vector<std::string> list_databases(const Environment& environment, const std::string& catalog,
                                        const Patience& patience) {
  const auto outside = environment.catalog_of({.catalog = catalog});
  if (!outside) return environment.names.directory->names();
  std::vector<std::string> names = outside->databases(patience);
  std::erase_if(names, is_hidden);
  return names;
}

ListedDatabase find_database(const Environment& environment, const ObjectName& name,
                             const Patience& patience) {
  const auto catalog = environment.catalog_of(name);
  if (!catalog) {
    const Database database = environment.resolve(name);
    return {database.name, list_tables(environment.names, database, Detail::kNames)};
  }
  const CatalogDatabase found =
      find_catalog_database(*catalog, environment.database_of(name), patience);
  ListedDatabase database{found.name};
  for (const std::string& table : found.tables) {
    if (!is_hidden(table)) database.tables.push_back({table, std::string(kCatalogTableKind)});
  }
  return database;
}

ListedTable find_table(const Environment& environment, const ObjectName& name,
                       const Patience& patience) {
  const auto catalog = environment.catalog_of(name);
  if (!catalog) return find_table(environment.names, environment.resolve(name), name.table);
  const auto [exact, provider] =
      find_catalog_table(*catalog, {environment.database_of(name), name.table}, patience);
  return listed({exact.schema, exact.table, provider}, kCatalogTableKind);
}

std::vector<ListedTable> list_tables(const Namespace& names, const Database& database,
                                     Detail detail) {
  std::vector<ListedTable> tables;
  if (!database.file.empty()) tables = stored_tables(database, detail, std::nullopt);
  for (const ProvidedTable& provided : names.provided) {
    if (provided.database == database.name) tables.push_back(listed(provided));
  }
  std::ranges::sort(tables, {}, [](const ListedTable& table) { return to_lower(table.name); });
  return tables;
}

ListedTable find_table(const Namespace& names, const Database& database, std::string_view table) {
  if (const auto* provided = names.find_provided(database.name, table)) return listed(*provided);
  if (!database.file.empty()) {
    std::vector<ListedTable> found = stored_tables(database, Detail::kColumns, table);
    if (!found.empty()) return std::move(found.front());
  }
  throw_no_such_table(fmt::format("{}.{}", database.name, table));
}

std::string type_name(const ColumnType& type) {
  switch (type.kind) {
    case TypeKind::kBoolean: return "tinyint(1)";
    case TypeKind::kInteger: return "bigint";
    case TypeKind::kDecimal:
      if (type.precision == 0) return "decimal";
      return fmt::format("decimal({},{})", type.precision, type.scale);
    case TypeKind::kFloat: return "float";
    case TypeKind::kDouble: return "double";
    case TypeKind::kDate: return "date";
    case TypeKind::kTime: return "time(6)";
    case TypeKind::kTimestamp: return "datetime(6)";
    case TypeKind::kTimestampTz: return "timestamp(6)";
    case TypeKind::kBinary: return "blob";
    case TypeKind::kJson: return "json";
    case TypeKind::kText: break;
  }
  return "text";
}

void throw_no_such_table(std::string_view qualified_name) {
  throw Error(Reason::kNotFound, "table '{}' does not exist. SHOW TABLES lists those that do.",
              qualified_name);
}

}  // namespace millrace::sql
