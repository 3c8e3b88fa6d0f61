#include "sql/table_listing.h"

#include <algorithm>
#include <map>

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

void add_primary_key(ListedTable& table) {
  std::map<int, IndexPart> parts;
  for (const ListedColumn& column : table.columns) {
    if (column.key_position > 0) parts[column.key_position] = {column.name};
  }
  if (parts.empty()) return;
  ListedIndex& key =
      table.indexes.emplace_back(ListedIndex{.name = "PRIMARY", .unique = true, .primary = true});
  for (const auto& [position, part] : parts) key.parts.push_back(part);
}

// MySQL has no words for a partial index, nor drivers for one on an expression.
void add_stored_indexes(sqlite::Connection& file, ListedTable& table) {
  sqlite::Statement indexes = file.prepare(
      R"(SELECT name, "unique" FROM pragma_index_list(?) WHERE origin <> 'pk' AND NOT partial
         ORDER BY name)");
  sqlite::Statement parts =
      file.prepare(R"(SELECT coalesce(name, ''), "desc" FROM pragma_index_xinfo(?) WHERE key)");
  const auto is_column = [&](const IndexPart& part) {
    return table.find_column(part.column) != nullptr;
  };
  for (indexes.with(table.name); indexes.step();) {
    ListedIndex index{.name = indexes.text(0), .unique = indexes.integer(1) != 0};
    for (parts.with(index.name); parts.step();)
      index.parts.push_back({parts.text(0), parts.integer(1) != 0});
    if (!is_hidden(index.name) && std::ranges::all_of(index.parts, is_column))
      table.indexes.push_back(std::move(index));
  }
}

std::vector<ListedTable> stored_tables(const Database& database, Detail detail,
                                       const NameFilter& wanted) {
  sqlite::Connection file(database.file, sqlite::Connection::Mode::kReadOnly);
  sqlite::Statement rows = file.prepare(
      "SELECT name, iif(type = 'view', 'VIEW', 'BASE TABLE') FROM sqlite_schema "
      "WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'");
  std::vector<ListedTable> tables;
  while (rows.step()) {
    ListedTable table{rows.text(0), rows.text(1)};
    if (is_hidden(table.name) || !wanted(table.name)) continue;
    if (detail == Detail::kColumns) {
      table.columns = stored_columns(file, table.name);
      add_primary_key(table);
      add_stored_indexes(file, table);
    }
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
  add_primary_key(table);
  return table;
}

// A catalog's listing does not tell views from tables.
constexpr std::string_view kCatalogTableKind = "BASE TABLE";

}  // namespace

const ListedColumn* ListedTable::find_column(std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &ListedColumn::name);
  return found == columns.end() ? nullptr : &*found;
}

std::string_view ListedTable::key_mark(const ListedColumn& column) const {
  if (column.key_position > 0) return "PRI";
  std::string_view mark;
  for (const ListedIndex& index : indexes) {
    if (index.parts.front().column != column.name) continue;
    if (index.unique && index.parts.size() == 1) return "UNI";
    mark = "MUL";
  }
  return mark;
}

std::vector<std::string> list_databases(const Environment& environment, const std::string& catalog,
                                        const Patience& patience) {
  const auto outside = environment.catalog_of({.catalog = catalog});
  return outside ? list_databases(*outside, patience) : environment.names.directory->names();
}

std::vector<std::string> list_databases(CachedCatalog& catalog, const Patience& patience) {
  std::vector<std::string> names = catalog.databases(patience);
  std::erase_if(names, is_hidden);
  return names;
}

ListedDatabase find_database(const Environment& environment, const ObjectName& name,
                             const Patience& patience) {
  const auto catalog = environment.catalog_of(name);
  if (!catalog) {
    const Database database = environment.resolve(name);
    const auto all = [](const std::string& /*table*/) { return true; };
    return {database.name, list_tables(environment.names, database, Detail::kNames, all)};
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

std::vector<ListedTable> list_tables(CachedCatalog& catalog, const std::string& database,
                                     Detail detail, const NameFilter& wanted,
                                     const Patience& patience) {
  std::vector<ListedTable> tables;
  for (const std::string& name : catalog.tables(database, patience)) {
    if (is_hidden(name) || !wanted(name)) continue;
    try {
      tables.push_back(detail == Detail::kNames
                           ? ListedTable{name, std::string(kCatalogTableKind)}
                           : listed({database, name, catalog.table({database, name}, patience)},
                                    kCatalogTableKind));
    } catch (const Error& error) {
      // The cached list may name a table that is gone.
      if (error.reason() != Reason::kNotFound) throw;
    }
  }
  return tables;
}

std::vector<ListedTable> list_tables(const Namespace& names, const Database& database,
                                     Detail detail, const NameFilter& wanted) {
  std::vector<ListedTable> tables;
  if (!database.file.empty()) tables = stored_tables(database, detail, wanted);
  for (const ProvidedTable& provided : names.provided) {
    if (provided.database == database.name && wanted(provided.name))
      tables.push_back(listed(provided));
  }
  std::ranges::sort(tables, {}, [](const ListedTable& table) { return to_lower(table.name); });
  return tables;
}

ListedTable find_table(const Namespace& names, const Database& database, std::string_view table) {
  std::vector<ListedTable> found =
      list_tables(names, database, Detail::kColumns,
                  [&](const std::string& name) { return equals_ignoring_case(name, table); });
  if (!found.empty()) return std::move(found.front());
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

bool has_clock(TypeKind kind) {
  return kind == TypeKind::kTime || kind == TypeKind::kTimestamp || kind == TypeKind::kTimestampTz;
}

void throw_no_such_table(std::string_view qualified_name) {
  throw Error(Reason::kNotFound, "table '{}' does not exist. SHOW TABLES lists those that do.",
              qualified_name);
}

}  // namespace millrace::sql
