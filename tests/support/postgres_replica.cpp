#include "support/postgres_replica.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "support/postgres_tables.h"

namespace millrace::harness {
namespace {

// jsonb puts keys in an order of its own, so the server is asked to do the same to the source's.
void respell_as_jsonb(SqlClient& replica, Rows& rows, std::size_t column) {
  for (Row& row : rows) {
    Cell& cell = row[column];
    if (cell) cell = replica.ask(fmt::format("SELECT {}::jsonb", quote(*cell, '\'')));
  }
}

void drop_utc_marks(Rows& rows, std::size_t column) {
  for (Row& row : rows) {
    Cell& cell = row[column];
    if (cell) cell = canonical(Kind::kUtc, *cell);
  }
}

// A type that stays itself must print the very same text: even the scale and a zero's sign count.
TableAndCopy read_from_postgres(SqlClient& source, SqlClient& replica, const std::string& name,
                                const std::string& copy_name) {
  TableAndCopy both{.copy =
                        read_postgres_table(replica, copy_name, [](const auto&) { return true; })};
  const auto keeps_type = [&](const SourceColumn& column) {
    return std::ranges::any_of(both.copy.columns, [&](const SourceColumn& copied) {
      return copied.name == column.name && copied.type == column.type &&
             (copied.modifier == column.modifier || column.type == "array");
    });
  };
  // An array that does not stay one becomes JSON.
  both.table = read_postgres_table(source, name, [&](const SourceColumn& column) {
    return column.type != "array" || keeps_type(column);
  });
  for (SourceColumn& column : both.table.columns) {
    if (keeps_type(column)) column.kind = Kind::kExact;
  }
  return both;
}

TableAndCopy read_from_mysql(SourceServer& source, SqlClient& replica, const std::string& name,
                             const std::string& copy_name) {
  TableAndCopy both{source.read_table(name), read_postgres_table(replica, copy_name)};
  const std::vector<SourceColumn>& columns = both.table.columns;
  for (std::size_t i = 0; i < both.copy.columns.size(); ++i) {
    const SourceColumn& copied = both.copy.columns[i];
    const auto own = std::ranges::find(columns, copied.name, &SourceColumn::name);
    if (copied.type == "timestamptz") drop_utc_marks(both.copy.rows, i);
    if (copied.type == "jsonb" && own != columns.end())
      respell_as_jsonb(replica, both.table.rows, own - columns.begin());
  }
  return both;
}

}  // namespace

PostgresReplica::PostgresReplica() {
  server_.connect_as_admin()->run(fmt::format("ALTER ROLE {} NOREPLICATION", kSourceUser));
}

Properties PostgresReplica::catalog_properties() const {
  Properties properties = server_.login();
  properties["type"] = "jdbc";
  return properties;
}

std::string PostgresReplica::footprint() {
  return server_.connect_as_admin()->ask(
      "SELECT nspname, relname FROM pg_namespace n LEFT JOIN pg_class ON relnamespace = n.oid "
      "WHERE nspname !~ '^(pg_|information_schema$)' ORDER BY 1, 2");
}

TableAndCopy PostgresReplica::read(SourceServer& source, const std::string& name,
                                   const std::string& copy_name) {
  const auto replica = server_.connect_as_admin();
  if (source.family() == server_.family())
    return read_from_postgres(*source.connect_as_admin(), *replica, name, copy_name);
  return read_from_mysql(source, *replica, name, copy_name);
}

}  // namespace millrace::harness
