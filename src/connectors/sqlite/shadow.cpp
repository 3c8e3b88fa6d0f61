#include "connectors/sqlite/shadow.h"

#include <sqlite3.h>

#include "connectors/sqlite/catalog.h"
#include "core/error.h"
#include "core/text.h"
#include "platform/log.h"

namespace millrace::embedded {
namespace {

void remake_index(sqlite::Connection& connection, const std::string& table, const Index& index) {
  sqlite3* handle = connection.handle();
  // Or the quoted name of a column that has gone would be taken for a string.
  int allowed = 0;
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DDL, -1, &allowed);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DDL, 0, nullptr);
  const int result = sqlite3_exec(handle, index.sql.c_str(), nullptr, nullptr, nullptr);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DDL, allowed, nullptr);
  if (result == SQLITE_OK) return;
  if (result != SQLITE_ERROR && result != SQLITE_CONSTRAINT) sqlite::throw_last_error(handle);
  log::warning("the new copy of {} lacks the index {}: {}", table, index.name,
               sqlite3_errmsg(handle));
}

}  // namespace

void replace_with_shadow(sqlite::Connection& connection, const std::string& target,
                         const std::string& shadow) {
  const std::vector<Index> indexes = indexes_of(connection, target);
  drop_table(connection, target);
  {
    // Or a view of the table that was just dropped would forbid the renaming.
    const ScopedPragma legacy(connection, "legacy_alter_table", "ON", "OFF");
    connection.execute(fmt::format("ALTER TABLE {} RENAME TO {}", quote(shadow), quote(target)));
  }
  for (const Index& index : indexes) {
    if (!index.is_ours()) remake_index(connection, target, index);
  }
}

}  // namespace millrace::embedded
