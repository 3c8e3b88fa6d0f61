#include "stats/layout.h"

#include <algorithm>

#include "core/table_selection.h"
#include "core/text.h"
#include "core/time_column.h"
#include "platform/sqlite_rowid.h"
#include "platform/sqlite_types.h"

namespace millrace::stats {
namespace {

std::string usable_rowid(sqlite::Connection& file, std::string_view table,
                         std::string_view definition, const std::vector<Column>& columns) {
  if (to_lower(definition).find("conflict replace") != std::string::npos) return "";
  return sqlite::has_rowid(file, table) ? sqlite::rowid_name(columns) : "";
}

}  // namespace

bool is_internal_name(std::string_view name) {
  const auto starts_with = [&](std::string_view prefix) {
    return equals_ignoring_case(name.substr(0, prefix.size()), prefix);
  };
  return starts_with(kReservedPrefix) || starts_with("sqlite_");
}

std::optional<Layout> read_layout(sqlite::Connection& file, std::string_view table) {
  auto definition = file.prepare(
      "SELECT sql FROM sqlite_schema "
      "WHERE type = 'table' AND rootpage > 0 AND name = ? COLLATE NOCASE");
  if (!definition.with(table).step()) return std::nullopt;
  Layout layout{.checksum = static_cast<std::int64_t>(definition.column(0).hash())};
  int key_columns = 0;
  auto columns = file.prepare("SELECT name, type, pk FROM pragma_table_xinfo(?)");
  for (columns.with(table); columns.step();) {
    if (columns.text(0).starts_with(kReservedPrefix)) continue;
    if (columns.integer(2) > 0) {
      layout.key_column = ++key_columns == 1 ? std::optional(layout.columns.size()) : std::nullopt;
    }
    layout.columns.push_back(
        {columns.text(0), sqlite::parse_declared_type(columns.text(1)).value_or(ColumnType{})});
  }
  layout.time_column = choose_time_column(layout.columns);
  layout.rowid = usable_rowid(file, table, definition.text(0), layout.columns);
  return layout;
}

std::vector<std::string> list_user_tables(sqlite::Connection& file) {
  std::vector<std::string> names;
  auto tables =
      file.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0");
  while (tables.step()) {
    if (!is_internal_name(tables.text(0))) names.push_back(tables.text(0));
  }
  return names;
}

}  // namespace millrace::stats
