#include "sql/sandbox.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "sql/functions.h"
#include "sql/syntax/statement_limits.h"

namespace millrace::sql {
namespace {

int authorize(void* /*data*/, int action, const char* first, const char* second,
              const char* /*database*/, const char* /*view*/) {
  switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE: return SQLITE_OK;
    case SQLITE_FUNCTION:
      return equals_ignoring_case(second, "load_extension") ||
                     equals_ignoring_case(second, "fts3_tokenizer")
                 ? SQLITE_DENY
                 : SQLITE_OK;
    case SQLITE_UPDATE:
      // Declaring a virtual table's columns asks for this, though it writes nothing.
      return equals_ignoring_case(first, "sqlite_master") ? SQLITE_IGNORE : SQLITE_DENY;
    default: return SQLITE_DENY;
  }
}

void configure_sandbox(sqlite3* handle) {
  std::array<const char*, 3> kept_modules{"json_each", "json_tree", nullptr};
  sqlite3_drop_modules(handle, kept_modules.data());
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  // MySQL users write strings in double quotes. A column of that name still wins.
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DML, 1, nullptr);
  sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, static_cast<int>(kMaxValueBytes));
}

// Older SQLites put a Bloom filter of the texts' lengths before an automatic index. Under RTRIM,
// texts of different lengths are equal, and a join would lose those rows.
bool would_lose_rtrim_rows(sqlite::Connection& connection, const Translation& query) {
  constexpr int kMendedVersion = 3'042'000;
  if (sqlite3_libversion_number() >= kMendedVersion) return false;
  const auto declares_it = [&](const Database& database) {
    return connection.query_integer(
               fmt::format("SELECT 1 FROM {}.sqlite_schema WHERE sql LIKE '%collate%rtrim%'",
                           quote(schema_name(database)))) != 0;
  };
  return sqlite3_strlike("%collate%rtrim%", query.sql.text().c_str(), 0) == 0 ||
         std::ranges::any_of(query.databases, declares_it);
}

void switch_off_unsound_optimizations(sqlite::Connection& connection, const Translation& query) {
  // SQLite's own bits for them.
  constexpr unsigned kBloomFilter = 0x80000;
  // An expression's value that is taken from an index is wrong for a RIGHT JOIN's unmatched rows,
  // and is no longer marked as JSON.
  constexpr unsigned kIndexedExpressions = 0x1000000;
  sqlite3_test_control(
      SQLITE_TESTCTRL_OPTIMIZATIONS, connection.handle(),
      kIndexedExpressions | (would_lose_rtrim_rows(connection, query) ? kBloomFilter : 0));
}

}  // namespace

sqlite::Connection open_sandbox(const Translation& query, const Environment& environment,
                                VirtualTables& tables) {
  // Attached files are opened in the mode of the connection.
  sqlite::Connection connection(":memory:", sqlite::Connection::Mode::kReadOnly);
  configure_sandbox(connection.handle());
  for (const Database& database : query.databases) {
    const std::string file = std::filesystem::absolute(database.file).string();
    const std::string schema = schema_name(database);
    connection.prepare("ATTACH ? AS ?").with(file, schema).run();
  }
  // From here on, no change to a table reaches the query: not between its planning and its rows.
  connection.execute("BEGIN");
  for (const Database& database : query.databases)
    connection.execute("PRAGMA " + quote(schema_name(database)) + ".schema_version");
  switch_off_unsound_optimizations(connection, query);
  tables.register_with(connection);
  define_session_functions(connection, environment);
  define_text_functions(connection);
  define_decimal_functions(connection);
  define_date_functions(connection);
  sqlite3_set_authorizer(connection.handle(), authorize, nullptr);
  return connection;
}

OwnStatements::OwnStatements(sqlite::Connection& sandbox) : sandbox_(sandbox) {
  sqlite3_set_authorizer(sandbox_.handle(), nullptr, nullptr);
}

OwnStatements::~OwnStatements() { sqlite3_set_authorizer(sandbox_.handle(), authorize, nullptr); }

}  // namespace millrace::sql
