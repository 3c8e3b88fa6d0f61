#include "connectors/sqlite/target_table.h"

#include <map>
#include <set>

#include "connectors/sqlite/bag.h"
#include "connectors/sqlite/catalog.h"
#include "connectors/sqlite/progress_tables.h"
#include "core/table_selection.h"
#include "core/text.h"
#include "platform/sqlite_rowid.h"
#include "platform/sqlite_types.h"

namespace millrace::embedded {
namespace {

using sqlite::Affinity;
using sqlite::affinity_of;

// One kind for all those whose values are stored in the same forms.
TypeKind stored_like(TypeKind kind) {
  switch (kind) {
    case TypeKind::kBoolean:
    case TypeKind::kInteger:
    case TypeKind::kDecimal: return TypeKind::kDecimal;
    case TypeKind::kFloat:
    case TypeKind::kDouble: return TypeKind::kDouble;
    case TypeKind::kBinary: return TypeKind::kBinary;
    default: return TypeKind::kText;
  }
}

// How an existing table differs from what the job needs; empty if it fits.
std::string misfit(sqlite::Connection& connection, const FollowedTable& table) {
  std::map<std::string, const Column*> missing;
  for (const Column& column : table.schema.columns) missing[to_lower(column.name)] = &column;
  std::set<std::string> key;
  auto columns = connection.prepare(
      R"(SELECT name, type, pk, "notnull" AND dflt_value IS NULL FROM pragma_table_info(?))");
  for (columns.with(table.target); columns.step();) {
    const std::string name = columns.text(0);
    if (columns.integer(2) != 0) key.insert(to_lower(name));
    if (const auto wanted = missing.extract(to_lower(name))) {
      if (keeps_values(columns.text(1), wanted.mapped()->type)) continue;
      return fmt::format("its column {} is {}, which would alter values; declare it {}", name,
                         columns.text(1), sqlite::declared_type(wanted.mapped()->type));
    }
    if (columns.integer(3) != 0) return fmt::format("its column {} would get no value", name);
  }
  if (!missing.empty()) return fmt::format("it has no column {}", missing.begin()->second->name);

  std::set<std::string> wanted_key;
  for (const std::size_t i : table.schema.key)
    wanted_key.insert(to_lower(table.schema.columns[i].name));
  if (table.is_bag() && !key.empty()) return "it has a primary key, and its source has none";
  if (key != wanted_key) return fmt::format("its primary key is not ({})", key_list(table.schema));
  // While a table is copied, rows from different moments may clash in a second unique index.
  if (const auto index = stricter_index(connection, table.target))
    return fmt::format("its unique index {} may refuse rows that the source has", *index);
  return "";
}

}  // namespace

bool keeps_values(std::string_view declared, const ColumnType& type) {
  const Affinity affinity = affinity_of(declared);
  if (affinity == Affinity::kNone || affinity == affinity_of(sqlite::declared_type(type)))
    return true;
  // No affinity converts bytes, and none takes these for numbers.
  return type.kind == TypeKind::kBinary || type.kind == TypeKind::kDate ||
         type.kind == TypeKind::kTime || type.kind == TypeKind::kTimestamp ||
         type.kind == TypeKind::kTimestampTz;
}

bool stored_alike(const ColumnType& a, const ColumnType& b) {
  return stored_like(a.kind) == stored_like(b.kind);
}

bool may_redeclare(std::string_view from, std::string_view to) {
  // A REAL column keeps whole numbers as integers, and only its affinity turns them back.
  return affinity_of(from) == affinity_of(to) ||
         (affinity_of(to) == Affinity::kNone && affinity_of(from) != Affinity::kReal);
}

std::string obstacle_in_names(const FollowedTable& table) {
  const std::string name = to_lower(table.target);
  if (name.starts_with("sqlite_") ||
      (name.starts_with(kReservedPrefix) && !name.starts_with(kMirrorPrefix))) {
    return fmt::format("the table name {} is reserved. Set table.{}.target_table.", table.target,
                       table.schema.name.table);
  }
  std::set<std::string> columns;
  for (const Column& column : table.schema.columns) {
    const std::string lowered = to_lower(column.name);
    if (lowered == kHashColumn || lowered.starts_with(kTemporaryColumnPrefix)) {
      return fmt::format(
          "the name of the column {} of {} is reserved. Leave it out with exclude_columns.",
          column.name, table.schema.name.qualified());
    }
    if (columns.insert(lowered).second) continue;
    return fmt::format(
        "{} has two columns that differ only in letter case, as {} does. Leave one "
        "out with exclude_columns.",
        table.schema.name.qualified(), column.name);
  }
  if (table.is_bag() && sqlite::rowid_name(table.schema.columns).empty()) {
    return fmt::format(
        "{} has no key, and its columns rowid, _rowid_ and oid hide SQLite's own. Leave one out "
        "with exclude_columns.",
        table.schema.name.qualified());
  }
  return "";
}

std::string key_list(const TableSchema& schema) {
  return join_each(schema.key, ", ", [&](std::size_t i) { return quote(schema.columns[i].name); });
}

std::string obstacle_to(sqlite::Connection* connection, const FollowedTable& table,
                        ExistingTables existing) {
  if (std::string obstacle = obstacle_in_names(table); !obstacle.empty()) return obstacle;
  if (connection == nullptr) return "";
  if (const std::string owner = owner_of(*connection, table.target); !owner.empty()) {
    return fmt::format(
        "job {} already writes the table {}. Drop that job, or choose another "
        "database or target name.",
        owner, table.target);
  }
  if (!has_table(*connection, table.target) || existing == ExistingTables::kReplace) return "";
  if (const std::string how = misfit(*connection, table); !how.empty()) {
    return fmt::format(R"(the destination's table {} does not fit: {}. Change it, or set )"
                       R"("existing_tables" = "replace".)",
                       table.target, how);
  }
  // A copy would take the place of those rows.
  if (table.is_bag() && table.whole && holds_rows(*connection, table.target) &&
      !declared_type_of(*connection, table.target, kHashColumn)) {
    return fmt::format(R"(the destination's table {} already holds rows, and there is no key to )"
                       R"(merge them by. Empty it, or set "existing_tables" = "replace".)",
                       table.target);
  }
  if (existing == ExistingTables::kRefuse && holds_rows(*connection, table.target)) {
    return fmt::format(R"(the destination's table {} already holds rows. Set the target property )"
                       R"("existing_tables" to "replace" or "merge".)",
                       table.target);
  }
  return "";
}

void make_table(sqlite::Connection& connection, const FollowedTable& table,
                ExistingTables existing) {
  if (has_table(connection, table.target)) {
    const bool replaces = existing == ExistingTables::kReplace;
    if (!replaces || misfit(connection, table).empty()) {
      if (replaces) connection.execute("DELETE FROM " + quote(table.target));
      if (table.is_bag()) hash_rows(connection, table.target, table.schema);
      return;
    }
    drop_table(connection, table.target);
  }
  make_empty_table(connection, table.target, table.schema);
}

void make_empty_table(sqlite::Connection& connection, const std::string& name,
                      const TableSchema& schema) {
  const std::string columns = join_each(schema.columns, ", ", [](const Column& column) {
    return quote(column.name) + ' ' + sqlite::declared_type(column.type);
  });
  const bool is_bag = schema.key.empty();
  connection.execute(fmt::format("CREATE TABLE {} ({}, {})", quote(name), columns,
                                 is_bag ? fmt::format("{} INTEGER", kHashColumn)
                                        : fmt::format("PRIMARY KEY ({})", key_list(schema))));
  if (is_bag) ensure_index(connection, name, "hash", std::string(kHashColumn));
}

}  // namespace millrace::embedded
