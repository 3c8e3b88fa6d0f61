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

// Calls `visit` with the places, in the table and in the copy, of each column that both have.
template <typename Visit>
void for_common_columns(const TableAndCopy& both, Visit visit) {
  const std::vector<SourceColumn>& copied = both.copy.columns;
  for (std::size_t i = 0; i < both.table.columns.size(); ++i) {
    const auto found = std::ranges::find(copied, both.table.columns[i].name, &SourceColumn::name);
    if (found != copied.end()) visit(i, static_cast<std::size_t>(found - copied.begin()));
  }
}

// A type that stays itself must print the very same text: even the scale and a zero's sign count.
TableAndCopy read_from_postgres(SqlClient& source, SqlClient& replica, const std::string& name,
                                const std::string& copy_name) {
  TableAndCopy both{read_postgres_table(source, name, Form::kPrinted),
                    read_postgres_table(replica, copy_name, Form::kPrinted)};
  for_common_columns(both, [&](std::size_t own, std::size_t copied) {
    SourceColumn& column = both.table.columns[own];
    if (column.type == both.copy.columns[copied].type || column.kind == Kind::kJson)
      column.kind = Kind::kExact;
  });
  return both;
}

TableAndCopy read_from_mysql(SourceServer& source, SqlClient& replica, const std::string& name,
                             const std::string& copy_name) {
  TableAndCopy both{source.read_table(name), read_postgres_table(replica, copy_name)};
  for_common_columns(both, [&](std::size_t own, std::size_t copied) {
    const std::string& type = both.copy.columns[copied].type;
    if (type == "timestamptz") drop_utc_marks(both.copy.rows, copied);
    if (type == "jsonb") respell_as_jsonb(replica, both.table.rows, own);
  });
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
