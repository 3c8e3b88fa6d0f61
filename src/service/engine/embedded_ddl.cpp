#include "service/engine/embedded_ddl.h"

#include <sqlite3.h>

#include <atomic>

#include "connectors/sqlite/catalog.h"
#include "connectors/sqlite/progress_tables.h"
#include "core/error.h"
#include "core/table_selection.h"
#include "core/text.h"
#include "platform/sqlite_types.h"
#include "sql/table_listing.h"

namespace millrace {
namespace {

using embedded::has_table;
using embedded::owner_of;
using embedded::refuse_reserved_name;

constexpr int kStepsBetweenStopChecks = 10'000;

int authorize_definition(void* /*data*/, int action, const char* name, const char* /*detail*/,
                         const char* /*database*/, const char* /*view*/) {
  switch (action) {
    case SQLITE_READ:
    case SQLITE_REINDEX: return SQLITE_OK;
    case SQLITE_CREATE_TABLE:
    case SQLITE_CREATE_INDEX:
    case SQLITE_DROP_TABLE:
    case SQLITE_DROP_INDEX:
    case SQLITE_DROP_TRIGGER:
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
    case SQLITE_DELETE:
      return std::string_view(name).starts_with(kReservedPrefix) ? SQLITE_DENY : SQLITE_OK;
    default: return SQLITE_DENY;
  }
}

std::string column_sql(const sql::ColumnDefinition& column) {
  refuse_reserved_name(column.name);
  return quote(column.name) + ' ' + sqlite::declared_type(column.type) +
         (column.nullable ? "" : " NOT NULL") +
         (column.default_value.empty() ? "" : " DEFAULT " + column.default_value);
}

// In double quotes, SQLite could take a misspelt column for a string.
std::string column_reference(const std::string& name) { return quote(name, '`'); }

struct TableStatementRunner {
  void operator()(const sql::CreateTable& table) const {
    refuse_reserved_name(table.name.table);
    if (has_table(connection, table.name.table)) {
      if (table.if_not_exists) return;
      throw Error(Reason::kExists, "a table named {} already exists.", table.name.table);
    }
    std::string elements = join_each(table.columns, ", ", column_sql);
    if (!table.key.empty()) {
      elements += ", PRIMARY KEY (" + join_each(table.key, ", ", column_reference) + ')';
    }
    run(fmt::format("CREATE TABLE {} ({})", quote(table.name.table), elements));
    observer.note(table.name.table, TableEvent::kEmptied);
    for (const sql::CreateIndex& index : table.indexes) (*this)(index);
  }

  void operator()(const sql::DropTable& statement) const {
    const std::string& table = statement.name.table;
    if (statement.if_exists && !has_table(connection, table)) return;
    require_table(table);
    refuse_if_written(table, "DROP TABLE");
    run("DROP TABLE " + quote(table));
    observer.note(table, TableEvent::kDropped);
  }

  void operator()(const sql::CreateIndex& index) const {
    refuse_reserved_name(index.name);
    require_table(index.table.table);
    if (const std::string table = table_of_index(index.name); !table.empty()) {
      if (index.if_not_exists && equals_ignoring_case(table, index.table.table)) return;
      throw Error(Reason::kExists,
                  "an index named {} already exists, on {}. Each in a database needs its own name.",
                  index.name, table);
    }
    if (index.unique) refuse_if_written(index.table.table, "A UNIQUE index");
    const auto part_sql = [](const sql::IndexPart& part) {
      return column_reference(part.column) + (part.descending ? " DESC" : "");
    };
    run(fmt::format("CREATE {}INDEX {} ON {} ({})", index.unique ? "UNIQUE " : "",
                    quote(index.name), quote(index.table.table),
                    join_each(index.parts, ", ", part_sql)));
  }

  void operator()(const sql::DropIndex& index) const {
    refuse_reserved_name(index.name);
    const std::string table = table_of_index(index.name);
    const std::string& wanted = index.table.table;
    if (table.empty() || (!wanted.empty() && !equals_ignoring_case(table, wanted))) {
      if (index.if_exists) return;
      throw Error(Reason::kNotFound, "there is no index named {} in {}.", index.name,
                  wanted.empty() ? database : wanted);
    }
    run("DROP INDEX " + quote(index.name));
  }

  void require_table(const std::string& table) const {
    refuse_reserved_name(table);
    if (!has_table(connection, table)) sql::throw_no_such_table(database + '.' + table);
  }

  void refuse_if_written(const std::string& table, std::string_view what) const {
    const std::string job = owner_of(connection, table);
    if (job.empty()) return;
    throw Error(Reason::kReadOnly,
                "{} is refused: {} is read-only while job {} writes it. Drop the job first.", what,
                table, job);
  }

  std::string table_of_index(const std::string& name) const {
    auto index = connection.prepare(
        "SELECT tbl_name FROM sqlite_schema WHERE type = 'index' AND name = ? COLLATE NOCASE");
    return index.with(name).step() ? index.text(0) : "";
  }

  void run(const std::string& text) const {
    sqlite3* handle = connection.handle();
    const auto is_set = [](void* flag) { return *static_cast<std::atomic<bool>*>(flag) ? 1 : 0; };
    sqlite3_set_authorizer(handle, authorize_definition, nullptr);
    sqlite3_progress_handler(handle, kStepsBetweenStopChecks, is_set, &stopped);
    const int result = sqlite3_exec(handle, text.c_str(), nullptr, nullptr, nullptr) & 0xff;
    sqlite3_progress_handler(handle, 0, nullptr, nullptr);
    sqlite3_set_authorizer(handle, nullptr, nullptr);
    if (result == SQLITE_OK) return;
    if (result == SQLITE_INTERRUPT) throw Error(Reason::kCanceled, "the statement was canceled.");
    if (result == SQLITE_ERROR || result == SQLITE_CONSTRAINT || result == SQLITE_AUTH) {
      throw Error(Reason::kInvalid, "the definition is refused: {}.", sqlite3_errmsg(handle));
    }
    sqlite::throw_last_error(handle);
  }

  sqlite::Connection& connection;
  WriteObserver& observer;
  const std::string& database;
  std::atomic<bool>& stopped;
};

}  // namespace

void run_table_statement(embedded::Store& store, const std::string& database,
                         const TableStatement& statement, const std::stop_token& stop) {
  if (!store.find(database)) {
    throw Error(Reason::kNotFound, "there is no database named {}.", database);
  }
  const std::shared_ptr<embedded::Database> opened = store.open(database);
  std::atomic<bool> stopped = false;
  const std::stop_callback on_stop(stop, [&] {
    stopped = true;
    opened->wake_waiters();
  });
  embedded::Database::Turn turn(*opened, stopped);
  std::visit(TableStatementRunner{turn.connection(), turn.observer(), database, stopped},
             statement);
  turn.commit();
}

}  // namespace millrace
