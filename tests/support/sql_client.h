#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

// Stock client libraries behind one call. None of the product's own database code is used, so that
// a mistake in it cannot hide itself.
namespace millrace::harness {

using Cell = std::optional<std::string>;
using Row = std::vector<Cell>;
using Rows = std::vector<Row>;

// Cells joined by "|", rows by "; ".
std::string shown(const Rows& rows);

// The server answered with an error.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The server could not be reached, or went away.
struct Disconnection : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class SqlClient {
 public:
  virtual ~SqlClient() = default;

  // The rows of the last statement, as text.
  virtual Rows run(const std::string& sql) = 0;

  std::string ask(const std::string& sql) { return shown(run(sql)); }
};

// Always on loopback.
struct Login {
  int port = 0;
  std::string user;
  std::string password;
  std::string database;
  bool multiple_statements = false;  // PostgreSQL always takes them
};

// The application_name of the tests' own PostgreSQL connections.
constexpr const char* kHarnessName = "harness";

std::unique_ptr<SqlClient> connect_postgres(const Login& login);
std::unique_ptr<SqlClient> connect_mysql(const Login& login);
// A REAL comes back in the shortest form that keeps its bits, and a BLOB as X'00ff'.
std::unique_ptr<SqlClient> open_sqlite(const std::filesystem::path& file);

}  // namespace millrace::harness
