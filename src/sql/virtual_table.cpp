#include "sql/virtual_table.h"

#include <sqlite3.h>

#include <exception>
#include <memory>

#include "core/text.h"
#include "platform/sqlite_types.h"
#include "sql/sqlite_values.h"

namespace millrace::sql {
namespace {

// A provider has no index. A high cost makes the planner scan it once, in the outer loop.
constexpr double kScanCost = 1e6;

struct VirtualTable : sqlite3_vtab {
  const TableProvider* provider = nullptr;
};

struct VirtualCursor : sqlite3_vtab_cursor {
  const TableProvider& provider() const { return *static_cast<VirtualTable*>(pVtab)->provider; }

  // Moves on to the next batch with a row in it, if this one is used up.
  void fill() {
    while (source && row == rows.size()) {
      row = 0;
      if (!source->next(rows)) source.reset();
    }
  }

  std::unique_ptr<RowCursor> source;  // null at the end
  RowBatch rows;
  std::size_t row = 0;
  sqlite3_int64 row_id = 0;
};

VirtualCursor& cursor_of(sqlite3_vtab_cursor* base) { return *static_cast<VirtualCursor*>(base); }

// No exception may cross SQLite's frames.
template <typename Action>
int reporting_to(char*& message, Action action) {
  try {
    return action();
  } catch (const std::exception& error) {
    sqlite3_free(message);
    message = sqlite3_mprintf("%s", error.what());
    return SQLITE_ERROR;
  }
}

int connect_table(sqlite3* connection, void* data, int /*count*/, const char* const* /*arguments*/,
                  sqlite3_vtab** made, char** message) {
  return reporting_to(*message, [&] {
    const auto* provider = static_cast<const TableProvider*>(data);
    const std::string columns = join_each(provider->columns(), ", ", [](const Column& column) {
      return quote(column.name) + ' ' + sqlite::declared_type(column.type);
    });
    const int result =
        sqlite3_declare_vtab(connection, ("CREATE TABLE x(" + columns + ')').c_str());
    if (result == SQLITE_OK) *made = new VirtualTable{{}, provider};
    return result;
  });
}

int disconnect_table(sqlite3_vtab* table) {
  delete static_cast<VirtualTable*>(table);
  return SQLITE_OK;
}

int plan_scan(sqlite3_vtab* /*table*/, sqlite3_index_info* plan) {
  plan->estimatedCost = kScanCost;
  return SQLITE_OK;
}

int open_cursor(sqlite3_vtab* table, sqlite3_vtab_cursor** made) {
  return reporting_to(table->zErrMsg, [&] {
    *made = new VirtualCursor();
    return SQLITE_OK;
  });
}

int close_cursor(sqlite3_vtab_cursor* base) {
  delete &cursor_of(base);
  return SQLITE_OK;
}

int start_scan(sqlite3_vtab_cursor* base, int /*plan*/, const char* /*plan_text*/, int /*count*/,
               sqlite3_value** /*arguments*/) {
  return reporting_to(base->pVtab->zErrMsg, [&cursor = cursor_of(base)] {
    cursor.source = cursor.provider().scan();
    cursor.rows.reset(cursor.provider().columns().size());
    cursor.row = 0;
    cursor.row_id = 0;
    cursor.fill();
    return SQLITE_OK;
  });
}

int advance_scan(sqlite3_vtab_cursor* base) {
  return reporting_to(base->pVtab->zErrMsg, [&cursor = cursor_of(base)] {
    ++cursor.row;
    ++cursor.row_id;
    cursor.fill();
    return SQLITE_OK;
  });
}

int scan_ended(sqlite3_vtab_cursor* base) { return cursor_of(base).source ? 0 : 1; }

int read_column(sqlite3_vtab_cursor* base, sqlite3_context* context, int column) {
  return reporting_to(base->pVtab->zErrMsg, [&, &cursor = cursor_of(base)] {
    const TypeKind kind = cursor.provider().columns()[column].type.kind;
    set_result(context, sqlite::stored_value(kind, cursor.rows.at(cursor.row, column)));
    return SQLITE_OK;
  });
}

int read_row_id(sqlite3_vtab_cursor* base, sqlite3_int64* row_id) {
  *row_id = cursor_of(base).row_id;
  return SQLITE_OK;
}

// With no xCreate, the module is a table by itself.
constexpr sqlite3_module kProviderModule = {
    .xConnect = connect_table,
    .xBestIndex = plan_scan,
    .xDisconnect = disconnect_table,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start_scan,
    .xNext = advance_scan,
    .xEof = scan_ended,
    .xColumn = read_column,
    .xRowid = read_row_id,
};

}  // namespace

void register_virtual_table(sqlite::Connection& connection, const ProvidedTable& table) {
  // SQLite only hands the pointer back.
  auto* provider = const_cast<TableProvider*>(table.provider.get());
  if (sqlite3_create_module(connection.handle(), table.name.c_str(), &kProviderModule, provider) !=
      SQLITE_OK) {
    sqlite::throw_last_error(connection.handle());
  }
}

}  // namespace millrace::sql
