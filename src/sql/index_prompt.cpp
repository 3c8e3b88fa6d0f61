#include "sql/index_prompt.h"

#include <sqlite3.h>

#include <new>
#include <string>

namespace millrace::sql {
namespace {

struct PromptCursor : sqlite3_vtab_cursor {
  bool ended = false;
};

struct Prompt {
  static int connect(sqlite3* connection, void* /*data*/, int /*count*/,
                     const char* const* /*arguments*/, sqlite3_vtab** made, char** /*message*/) {
    const int result =
        sqlite3_declare_vtab(connection, "CREATE TABLE x(_millrace_nothing HIDDEN )");
    if (result != SQLITE_OK) return result;
    *made = new (std::nothrow) sqlite3_vtab();
    return *made == nullptr ? SQLITE_NOMEM : SQLITE_OK;
  }

  static int disconnect(sqlite3_vtab* table) {
    delete table;
    return SQLITE_OK;
  }

  static int plan(sqlite3_vtab* /*table*/, sqlite3_index_info* info) {
    constexpr int kClaimedRows = 1'000'000;
    info->estimatedCost = 1;
    info->estimatedRows = kClaimedRows;
    return SQLITE_OK;
  }

  static int open(sqlite3_vtab* /*table*/, sqlite3_vtab_cursor** made) {
    *made = new (std::nothrow) PromptCursor();
    return *made == nullptr ? SQLITE_NOMEM : SQLITE_OK;
  }

  static int close(sqlite3_vtab_cursor* cursor) {
    delete static_cast<PromptCursor*>(cursor);
    return SQLITE_OK;
  }

  static int start(sqlite3_vtab_cursor* cursor, int /*number*/, const char* /*text*/, int /*count*/,
                   sqlite3_value** /*arguments*/) {
    static_cast<PromptCursor*>(cursor)->ended = false;
    return SQLITE_OK;
  }

  static int advance(sqlite3_vtab_cursor* cursor) {
    static_cast<PromptCursor*>(cursor)->ended = true;
    return SQLITE_OK;
  }

  static int has_ended(sqlite3_vtab_cursor* cursor) {
    return static_cast<PromptCursor*>(cursor)->ended ? 1 : 0;
  }

  static int read(sqlite3_vtab_cursor* /*cursor*/, sqlite3_context* context, int /*column*/) {
    sqlite3_result_null(context);
    return SQLITE_OK;
  }

  static int identify(sqlite3_vtab_cursor* /*cursor*/, sqlite3_int64* row_id) {
    *row_id = 1;
    return SQLITE_OK;
  }
};

}  // namespace

void define_index_prompt(sqlite::Connection& connection) {
  static constexpr sqlite3_module kModule = {
      .xConnect = Prompt::connect,
      .xBestIndex = Prompt::plan,
      .xDisconnect = Prompt::disconnect,
      .xOpen = Prompt::open,
      .xClose = Prompt::close,
      .xFilter = Prompt::start,
      .xNext = Prompt::advance,
      .xEof = Prompt::has_ended,
      .xColumn = Prompt::read,
      .xRowid = Prompt::identify,
  };
  if (sqlite3_create_module(connection.handle(), std::string(kIndexPrompt).c_str(), &kModule,
                            nullptr) != SQLITE_OK) {
    sqlite::throw_last_error(connection.handle());
  }
}

}  // namespace millrace::sql
