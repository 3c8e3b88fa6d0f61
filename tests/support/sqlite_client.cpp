#include <fmt/core.h>
#include <sqlite3.h>

#include "core/text.h"
#include "support/sql_client.h"

namespace millrace::harness {
namespace {

constexpr int kBusyTimeoutMilliseconds = 30'000;

class SqliteClient final : public SqlClient {
 public:
  explicit SqliteClient(const std::filesystem::path& file) {
    sqlite3* handle = nullptr;
    const int status = sqlite3_open_v2(file.c_str(), &handle, SQLITE_OPEN_READWRITE, nullptr);
    connection_.reset(handle);
    if (status != SQLITE_OK) throw Disconnection("cannot open " + file.string());
    sqlite3_busy_timeout(handle, kBusyTimeoutMilliseconds);
  }

  Rows run(const std::string& sql) override {
    Rows rows;
    for (const char* rest = sql.c_str(); *rest != '\0';) {
      sqlite3_stmt* handle = nullptr;
      if (sqlite3_prepare_v2(connection_.get(), rest, -1, &handle, &rest) != SQLITE_OK) {
        throw Refusal(sqlite3_errmsg(connection_.get()));
      }
      const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement(handle,
                                                                                 sqlite3_finalize);
      if (statement) rows = rows_of(handle);
    }
    return rows;
  }

 private:
  static Cell cell_of(sqlite3_stmt* statement, int column) {
    const int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL) return std::nullopt;
    if (type == SQLITE_FLOAT) return fmt::format("{}", sqlite3_column_double(statement, column));
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement, column));
    const std::string_view bytes(data, sqlite3_column_bytes(statement, column));
    return type == SQLITE_BLOB ? "X'" + to_lower(to_hex(bytes)) + "'" : std::string(bytes);
  }

  Rows rows_of(sqlite3_stmt* statement) const {
    Rows rows;
    int status = SQLITE_OK;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
      Row& row = rows.emplace_back();
      for (int column = 0; column < sqlite3_column_count(statement); ++column) {
        row.push_back(cell_of(statement, column));
      }
    }
    if (status != SQLITE_DONE) throw Refusal(sqlite3_errmsg(connection_.get()));
    return rows;
  }

  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> connection_{nullptr, sqlite3_close};
};

}  // namespace

std::unique_ptr<SqlClient> open_sqlite(const std::filesystem::path& file) {
  return std::make_unique<SqliteClient>(file);
}

}  // namespace millrace::harness
