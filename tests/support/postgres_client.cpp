#include <fmt/core.h>
#include <libpq-fe.h>

#include "support/sql_client.h"

namespace millrace::harness {
namespace {

class PostgresClient final : public SqlClient {
 public:
  explicit PostgresClient(const std::string& options)
      : connection_(PQconnectdb(options.c_str()), PQfinish) {
    require_connection();
    PQsetNoticeProcessor(
        connection_.get(), [](void*, const char*) {}, nullptr);
  }

  Rows run(const std::string& sql) override {
    const std::unique_ptr<PGresult, decltype(&PQclear)> result(
        PQexec(connection_.get(), sql.c_str()), PQclear);
    require_connection();
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) {
      throw Refusal(PQerrorMessage(connection_.get()));
    }
    Rows rows(PQntuples(result.get()), Row(PQnfields(result.get())));
    for (int row = 0; row < PQntuples(result.get()); ++row) {
      for (int column = 0; column < PQnfields(result.get()); ++column) {
        if (PQgetisnull(result.get(), row, column) != 0) continue;
        rows[row][column] = PQgetvalue(result.get(), row, column);
      }
    }
    return rows;
  }

 private:
  void require_connection() const {
    if (PQstatus(connection_.get()) != CONNECTION_OK) {
      throw Disconnection(PQerrorMessage(connection_.get()));
    }
  }

  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
};

}  // namespace

std::unique_ptr<SqlClient> connect_postgres(const Login& login) {
  return std::make_unique<PostgresClient>(
      fmt::format("host=127.0.0.1 port={} user='{}' password='{}' dbname='{}' application_name={} "
                  "client_encoding=UTF8 sslmode=disable gssencmode=disable",
                  login.port, login.user, login.password, login.database, kHarnessName));
}

}  // namespace millrace::harness
