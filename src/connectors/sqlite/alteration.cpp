#include "connectors/sqlite/alteration.h"

#include <sqlite3.h>

#include <algorithm>
#include <cmath>

#include "connectors/sqlite/bag.h"
#include "connectors/sqlite/catalog.h"
#include "connectors/sqlite/target_table.h"
#include "core/table_selection.h"
#include "core/text.h"
#include "platform/log.h"
#include "platform/sqlite_types.h"

namespace millrace::embedded {
namespace {

// Runs `change`. If SQLite refuses a part, undoes it and returns why.
std::optional<std::string> attempt(sqlite::Connection& connection,
                                   const std::function<void()>& change) {
  const ScopedPragma zeroing = erasing(connection);
  // This also keeps a view that the change breaks from forbidding it.
  const ScopedPragma writable(connection, "writable_schema", "ON", "OFF");
  connection.execute("SAVEPOINT alteration");
  try {
    change();
  } catch (const Error& error) {
    const bool refusal =
        error.reason() == Reason::kStorageError || error.reason() == Reason::kValueNotStorable;
    if (!refusal || sqlite3_get_autocommit(connection.handle()) != 0) throw;
    connection.execute(
        "ROLLBACK TO alteration; RELEASE alteration; PRAGMA writable_schema = RESET");
    return error.what();
  }
  connection.execute("RELEASE alteration");
  return std::nullopt;
}

// By exact name: a column may be left out because another differs from it only in case.
bool has_column(sqlite::Connection& connection, const std::string& table, const std::string& name) {
  return connection.prepare("SELECT 1 FROM pragma_table_xinfo(?) WHERE name = ?")
      .with(table, name)
      .step();
}

void rename_column(sqlite::Connection& connection, const std::string& table, std::string_view from,
                   std::string_view to) {
  connection.execute(
      fmt::format("ALTER TABLE {} RENAME COLUMN {} TO {}", quote(table), quote(from), quote(to)));
}

// An index may use a column in an expression or a condition, which no pragma shows. Renaming the
// column makes SQLite mark every use.
void drop_column(sqlite::Connection& connection, const std::string& table,
                 const std::string& column) {
  const std::string mark = fmt::format("{}dropped", kTemporaryColumnPrefix);
  rename_column(connection, table, column, mark);
  for (const Index& index : indexes_of(connection, table)) {
    if (index.sql.find(mark) == std::string::npos) continue;
    connection.execute("DROP INDEX " + quote(index.name));
    if (!index.is_ours()) log::info("the index {} goes with its column {}", index.name, column);
  }
  rename_column(connection, table, mark, column);
  connection.execute(fmt::format("ALTER TABLE {} DROP COLUMN {}", quote(table), quote(column)));
}

// SQL that reads back as exactly this value, if there is any.
std::optional<std::string> literal_for(sqlite::Connection& connection, ValueView value) {
  const std::string_view string = value.as_string();
  switch (value.kind()) {
    case ValueKind::kInteger: return std::to_string(value.as_integer());
    case ValueKind::kBytes: return fmt::format("x'{}'", to_hex(string));
    case ValueKind::kText:
      if (string.find('\0') != std::string_view::npos) return std::nullopt;
      return quote(string, '\'');
    case ValueKind::kReal: break;
    default: return std::nullopt;
  }
  if (!std::isfinite(value.as_real())) return std::nullopt;
  std::string literal = fmt::format("{:.16e}", value.as_real());
  auto parsed = connection.prepare("SELECT " + literal);
  if (!parsed.step() || parsed.column(0) != value) return std::nullopt;
  return literal;
}

void add_column(sqlite::Connection& connection, const std::string& table, const Column& column,
                const Value& backfill) {
  const ValueView stored = sqlite::stored_value(column.type.kind, backfill.view());
  const std::optional<std::string> literal = literal_for(connection, stored);
  connection.execute(fmt::format("ALTER TABLE {} ADD COLUMN {} {}{}", quote(table),
                                 quote(column.name), sqlite::declared_type(column.type),
                                 literal ? " DEFAULT " + *literal : ""));
  if (literal || stored.is_null()) return;
  connection.prepare(fmt::format("UPDATE {} SET {} = ?", quote(table), quote(column.name)))
      .with(stored)
      .run();
}

// Edits the table's stored definition, as SQLite's manual allows for a change that leaves the rows
// as they are. `column` is a temporary name, so nothing else in the definition spells it.
void redeclare(sqlite::Connection& connection, const std::string& table, const std::string& column,
               const std::string& from, const std::string& to) {
  const std::int64_t version = connection.query_integer("PRAGMA schema_version");
  connection
      .prepare(
          "UPDATE sqlite_schema SET sql = replace(sql, ?, ?) "
          "WHERE type = 'table' AND name = ? COLLATE NOCASE")
      .with(quote(column) + ' ' + from, quote(column) + ' ' + to, table)
      .run();
  connection.execute(fmt::format(
      "PRAGMA schema_version = {}; PRAGMA writable_schema = RESET; PRAGMA writable_schema = ON",
      version + 1));
  if (declared_type_of(connection, table, column) != to) {
    throw Error(Reason::kValueNotStorable, "its definition has a form that cannot be edited");
  }
}

// `name` is what the column is called for now.
void retype(sqlite::Connection& connection, const std::string& table, const std::string& name,
            const Column& before, const Column& after, bool is_whole_key) {
  const std::string from = declared_type_of(connection, table, name).value_or("");
  const std::string to = sqlite::declared_type(after.type);
  // Whoever made the table chose this type, and it still serves.
  const bool stays = from != sqlite::declared_type(before.type) && keeps_values(from, after.type);
  // A key that is one INTEGER column is the rowid, and is not stored as other columns are.
  const bool moves_rowid =
      is_whole_key && (equals_ignoring_case(from, "INTEGER") || to == "INTEGER");
  // A decimal that is stored as text spells out its scale.
  const bool respelt = before.type.kind == TypeKind::kDecimal &&
                       before.type.scale != after.type.scale && holds_text(connection, table, name);
  if (respelt || !stored_alike(before.type, after.type) ||
      (!stays && (moves_rowid || !may_redeclare(from, to)))) {
    throw Error(Reason::kValueNotStorable, "the values of {} are stored differently as {}",
                after.name, to);
  }
  if (!stays) redeclare(connection, table, name, from, to);
}

bool changes_hashes(const TableSchema& before, const std::vector<ColumnOrigin>& origins) {
  if (origins.size() < before.columns.size()) return true;
  for (std::size_t i = 0; i < origins.size(); ++i) {
    const bool same = i < before.columns.size()
                          ? origins[i].was == before.columns[i].name
                          : origins[i].was.empty() && origins[i].backfill.view().is_null();
    if (!same) return true;
  }
  return false;
}

void alter_one(sqlite::Connection& connection, const std::string& table, const TableSchema& before,
               const TableSchema& after, const std::vector<ColumnOrigin>& origins) {
  for (const std::string& column : dropped_columns(before, origins)) {
    drop_column(connection, table, column);
  }
  // Columns may trade names, so all step aside before any takes its new one.
  std::vector<std::pair<std::string, std::string>> renames;
  for (std::size_t i = 0; i < origins.size(); ++i) {
    if (origins[i].was.empty()) continue;
    const Column& old = before.columns[before.find_column(origins[i].was).value()];
    const Column& column = after.columns[i];
    const bool retyped = sqlite::declared_type(old.type) != sqlite::declared_type(column.type);
    if (!retyped && old.name == column.name) continue;
    const std::string aside = fmt::format("{}{}", kTemporaryColumnPrefix, i);
    rename_column(connection, table, old.name, aside);
    if (retyped) retype(connection, table, aside, old, column, after.key == std::vector{i});
    renames.emplace_back(aside, column.name);
  }
  for (const auto& [from, to] : renames) rename_column(connection, table, from, to);
  for (std::size_t i = 0; i < origins.size(); ++i) {
    if (origins[i].was.empty())
      add_column(connection, table, after.columns[i], origins[i].backfill);
  }
  if (after.key.empty() && changes_hashes(before, origins)) hash_rows(connection, table, after);
}

bool names_allow(const FollowedTable& before, const FollowedTable& after,
                 const std::vector<ColumnOrigin>& origins) {
  if (origins.size() != after.schema.columns.size() || !obstacle_in_names(after).empty()) {
    return false;
  }
  for (std::size_t i = 0; i < origins.size(); ++i) {
    const std::string& name = after.schema.columns[i].name;
    if (name != origins[i].was && to_lower(name).starts_with(kReservedPrefix)) return false;
    if (!origins[i].was.empty() && !before.schema.find_column(origins[i].was)) return false;
  }
  return std::ranges::equal(before.schema.key, after.schema.key, [&](std::size_t a, std::size_t b) {
    return before.schema.columns[a].name == origins[b].was;
  });
}

}  // namespace

bool alter_columns(sqlite::Connection& connection, const std::vector<std::string>& tables,
                   const FollowedTable& before, const FollowedTable& after,
                   const std::vector<ColumnOrigin>& origins) {
  if (!names_allow(before, after, origins)) return false;
  const std::optional<std::string> refusal = attempt(connection, [&] {
    for (const std::string& table : tables)
      alter_one(connection, table, before.schema, after.schema, origins);
  });
  if (refusal) log::info("the table {} cannot be changed in place: {}", after.target, *refusal);
  return !refusal;
}

std::vector<std::string> dropped_columns(const TableSchema& before,
                                         const std::vector<ColumnOrigin>& origins) {
  std::vector<std::string> dropped;
  for (const Column& column : before.columns) {
    if (std::ranges::count(origins, column.name, &ColumnOrigin::was) == 0) {
      dropped.push_back(column.name);
    }
  }
  return dropped;
}

Erasure erase_columns(sqlite::Connection& connection, const std::string& table,
                      const std::vector<std::string>& names) {
  Erasure erasure;
  const auto erase = [&](const std::string& name, const std::function<void()>& change) {
    if (!has_column(connection, table, name)) return false;
    const std::optional<std::string> refusal = attempt(connection, change);
    if (refusal) erasure.kept[name] = *refusal;
    return !refusal;
  };
  for (const std::string& name : names)
    erasure.some_went |= erase(name, [&] { drop_column(connection, table, name); });
  // A short value could be guessed from its row's hash.
  if (erasure.some_went) {
    erase(std::string(kHashColumn), [&] {
      connection.execute(fmt::format("UPDATE {} SET {} = NULL", quote(table), kHashColumn));
    });
  }
  return erasure;
}

}  // namespace millrace::embedded
