#include <errmsg.h>
#include <mysql.h>

#include "support/sql_client.h"

namespace millrace::harness {
namespace {

constexpr unsigned kReadTimeoutSeconds = 300;

class MysqlClient final : public SqlClient {
 public:
  explicit MysqlClient(const Login& login) : connection_(mysql_init(nullptr), mysql_close) {
    mysql_options(connection_.get(), MYSQL_SET_CHARSET_NAME, "utf8mb4");
    mysql_options(connection_.get(), MYSQL_OPT_READ_TIMEOUT, &kReadTimeoutSeconds);
    const char* database = login.database.empty() ? nullptr : login.database.c_str();
    const auto flags = login.multiple_statements ? CLIENT_MULTI_STATEMENTS : 0;
    if (mysql_real_connect(connection_.get(), "127.0.0.1", login.user.c_str(),
                           login.password.c_str(), database, login.port, nullptr,
                           flags) == nullptr) {
      throw_last_error();
    }
  }

  Rows run(const std::string& sql) override {
    if (mysql_real_query(connection_.get(), sql.data(), sql.size()) != 0) throw_last_error();
    Rows rows = take_result();
    while (mysql_more_results(connection_.get()) != 0) {
      if (mysql_next_result(connection_.get()) != 0) throw_last_error();
      rows = take_result();
    }
    return rows;
  }

 private:
  Rows take_result() {
    const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result(
        mysql_store_result(connection_.get()), mysql_free_result);
    if (mysql_errno(connection_.get()) != 0) throw_last_error();
    return result ? rows_of(result.get()) : Rows();
  }

  static Rows rows_of(MYSQL_RES* result) {
    Rows rows;
    while (char* const* cells = mysql_fetch_row(result)) {
      const auto* lengths = mysql_fetch_lengths(result);
      Row& row = rows.emplace_back(mysql_num_fields(result));
      for (std::size_t i = 0; i < row.size(); ++i) {
        if (cells[i] != nullptr) row[i].emplace(cells[i], lengths[i]);
      }
    }
    return rows;
  }

  [[noreturn]] void throw_last_error() const {
    const unsigned code = mysql_errno(connection_.get());
    const char* message = mysql_error(connection_.get());
    if (code >= CR_MIN_ERROR && code <= CR_MAX_ERROR) throw Disconnection(message);
    throw Refusal(message);
  }

  std::unique_ptr<MYSQL, decltype(&mysql_close)> connection_;
};

}  // namespace

std::unique_ptr<SqlClient> connect_mysql(const Login& login) {
  return std::make_unique<MysqlClient>(login);
}

}  // namespace millrace::harness
