#include "connectors/sqlite/catalog.h"

#include <sqlite3.h>

#include <algorithm>

#include "core/error.h"
#include "core/table_selection.h"
#include "core/text.h"

namespace millrace::embedded {

SideTables::SideTables(std::string_view job, TableId table)
    : shadow(fmt::format("_millrace_shadow_{}_{}", job, table)),
      seen(fmt::format("_millrace_seen_{}_{}", job, table)),
      expected(fmt::format("_millrace_expected_{}_{}", job, table)) {}

ScopedPragma::ScopedPragma(sqlite::Connection& connection, std::string_view name,
                           std::string_view value, std::string_view afterwards)
    : connection_(connection), restore_(fmt::format("PRAGMA {} = {}", name, afterwards)) {
  connection_.execute(fmt::format("PRAGMA {} = {}", name, value));
}

ScopedPragma::~ScopedPragma() {
  sqlite3_exec(connection_.handle(), restore_.c_str(), nullptr, nullptr, nullptr);
}

bool Index::is_ours() const { return name.starts_with(kReservedPrefix); }

void refuse_reserved_name(std::string_view name) {
  const std::string lowered = to_lower(name);
  if (!lowered.starts_with(kReservedPrefix) && !lowered.starts_with("sqlite_")) return;
  throw Error(Reason::kInvalid, "the name {} is reserved. Use one that starts otherwise.", name);
}

// The pragma says no without a scan of the schema, but says yes to built-in tables such as dbstat.
bool has_table(sqlite::Connection& connection, const std::string& table) {
  const auto finds = [&](const char* sql) { return connection.prepare(sql).with(table).step(); };
  return finds("SELECT 1 FROM pragma_table_xinfo(?)") &&
         finds(
             "SELECT 1 FROM sqlite_schema WHERE type IN ('table', 'view') "
             "AND name = ? COLLATE NOCASE");
}

bool holds_rows(sqlite::Connection& connection, const std::string& table) {
  return connection.query_integer(fmt::format("SELECT 1 FROM {} LIMIT 1", quote(table))) != 0;
}

std::int64_t count_rows(sqlite::Connection& connection, const std::string& table) {
  return connection.query_integer("SELECT count(*) FROM " + quote(table));
}

std::optional<std::string> declared_type_of(sqlite::Connection& connection,
                                            const std::string& table, std::string_view column) {
  auto found =
      connection.prepare("SELECT type FROM pragma_table_xinfo(?) WHERE name = ? COLLATE NOCASE");
  if (!found.with(table, column).step()) return std::nullopt;
  return found.text(0);
}

bool holds_text(sqlite::Connection& connection, const std::string& table, std::string_view column) {
  return connection.query_integer(fmt::format("SELECT 1 FROM {} WHERE typeof({}) = 'text' LIMIT 1",
                                              quote(table), quote(column))) != 0;
}

std::vector<Index> indexes_of(sqlite::Connection& connection, const std::string& table) {
  std::vector<Index> indexes;
  auto found = connection.prepare(
      "SELECT name, sql FROM sqlite_schema "
      "WHERE type = 'index' AND tbl_name = ? COLLATE NOCASE AND sql IS NOT NULL");
  for (found.with(table); found.step();) indexes.push_back({found.text(0), found.text(1)});
  return indexes;
}

std::optional<std::string> stricter_index(sqlite::Connection& connection,
                                          const std::string& table) {
  auto index = connection.prepare(R"(
      SELECT i.name FROM pragma_index_list(?) i, pragma_index_xinfo(i.name) c
      WHERE i."unique" AND (i.origin <> 'pk' OR c.key AND upper(c.coll) <> 'BINARY'))");
  return index.with(table).step() ? std::optional(index.text(0)) : std::nullopt;
}

// An index keeps its name when its table or columns are renamed, so it is known by its terms.
void ensure_index(sqlite::Connection& connection, const std::string& table,
                  std::string_view purpose, const std::string& terms) {
  const std::string ending = fmt::format(" ({})", terms);
  for (const Index& index : indexes_of(connection, table)) {
    if (index.is_ours() && index.sql.ends_with(ending)) return;
  }
  auto taken = connection.prepare("SELECT 1 FROM sqlite_schema WHERE name = ?");
  std::int64_t number = connection.query_integer("PRAGMA schema_version");
  std::string name;
  do {
    name = fmt::format("_millrace_{}_{}", purpose, number++);
  } while (taken.with(name).step());
  connection.execute(fmt::format("CREATE INDEX {} ON {}{}", name, quote(table), ending));
}

void drop_table(sqlite::Connection& connection, const std::string& table) {
  connection.execute("DROP TABLE IF EXISTS " + quote(table));
}

void drop_accessories(sqlite::Connection& connection, const SideTables& side,
                      const std::string& target) {
  drop_table(connection, side.shadow);
  drop_table(connection, side.seen);
  drop_table(connection, side.expected);
  for (const Index& index : indexes_of(connection, target)) {
    if (index.is_ours()) connection.execute("DROP INDEX " + quote(index.name));
  }
}

std::string column_list(const TableSchema& schema, std::string_view before,
                        std::string_view after) {
  return join_each(schema.columns, ", ", [&](const Column& column) {
    return fmt::format("{}{}{}", before, quote(column.name), after);
  });
}

std::string exact_columns(const TableSchema& schema, std::string_view qualifier) {
  return column_list(schema, fmt::format("+{}", qualifier), " COLLATE BINARY");
}

std::string placeholders(std::size_t count) {
  return join(std::vector<std::string>(count, "?"), ",");
}

}  // namespace millrace::embedded
