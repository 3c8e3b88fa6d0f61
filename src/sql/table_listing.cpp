#include "sql/table_listing.h"

#include <algorithm>
#include <optional>

#include "core/error.h"
#include "core/text.h"
#include "platform/sqlite.h"
#include "platform/sqlite_types.h"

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

ListedTable listed(const ProvidedTable& provided) {
  ListedTable table{provided.name, "SYSTEM VIEW"};
  for (const Column& column : provided.provider->columns()) {
    table.columns.push_back({column.name, column.type, column.nullable});
  }
  return table;
}

}  // namespace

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
