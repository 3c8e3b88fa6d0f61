#include "service/stream/retype.h"

#include <algorithm>
#include <map>

#include "connectors/sqlite/shadow.h"
#include "connectors/sqlite/target_table.h"
#include "core/text.h"
#include "platform/sqlite_types.h"

namespace millrace::stream {
namespace {

// It lasts for part of one transaction.
constexpr std::string_view kRetypedTable = "_millrace_retyped";

bool holds_exactly(const std::string& declared, const ColumnType& type) {
  const std::optional<ColumnType> own = sqlite::parse_declared_type(declared);
  const bool hides_digits =
      own && own->kind == TypeKind::kDecimal && own->precision != 0 && own->scale < type.scale;
  return embedded::keeps_values(declared, type) && !hides_digits;
}

// `types` are the new ones, by column name in lower case.
std::string retyped_definition(sqlite::Connection& connection, const std::string& table,
                               const std::map<std::string, std::string>& types) {
  std::vector<std::string> elements;
  std::map<std::int64_t, std::string> key;
  auto columns = connection.prepare(
      R"(SELECT name, type, "notnull", dflt_value, pk FROM pragma_table_info(?))");
  for (columns.with(table); columns.step();) {
    const std::string name = columns.text(0);
    const auto type = types.find(to_lower(name));
    elements.push_back(
        fmt::format("{} {}{}{}", quote(name), type == types.end() ? columns.text(1) : type->second,
                    columns.integer(2) != 0 ? " NOT NULL" : "",
                    columns.column(3).is_null() ? "" : " DEFAULT (" + columns.text(3) + ')'));
    if (columns.integer(4) != 0) key[columns.integer(4)] = quote(name);
  }
  const auto part = [](const auto& entry) { return entry.second; };
  if (!key.empty()) elements.push_back("PRIMARY KEY (" + join_each(key, ", ", part) + ')');
  return join(elements);
}

}  // namespace

std::vector<std::string> exact_columns(const Plan& plan, const TableSchema& mirror) {
  std::vector<std::string> names;
  for (const Plan::TargetColumn& column : plan.columns()) {
    if (column.copies && holds_exactly(column.declared_type, mirror.columns[*column.copies].type)) {
      names.push_back(to_lower(column.name));
    }
  }
  return names;
}

bool retype_target(sqlite::Connection& connection, const std::string& table, const Plan& plan,
                   const TableSchema& mirror, const std::vector<std::string>& exact,
                   bool keep_rows) {
  std::map<std::string, std::string> types;
  for (const Plan::TargetColumn& column : plan.columns()) {
    const std::string name = to_lower(column.name);
    if (!column.copies || std::ranges::count(exact, name) == 0) continue;
    const ColumnType& type = mirror.columns[*column.copies].type;
    if (holds_exactly(column.declared_type, type)) continue;
    const std::string declared = sqlite::declared_type(type);
    // Only a column with no type holds both the old values and the new as they are.
    types[name] =
        !keep_rows || embedded::may_redeclare(column.declared_type, declared) ? declared : "";
  }
  if (types.empty()) return false;
  const std::string retyped(kRetypedTable);
  connection.execute(
      fmt::format("CREATE TABLE {} ({})", retyped, retyped_definition(connection, table, types)));
  if (keep_rows)
    connection.execute(fmt::format("INSERT INTO {} SELECT * FROM {}", retyped, quote(table)));
  embedded::replace_with_shadow(connection, table, retyped);
  return true;
}

}  // namespace millrace::stream
