#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/endpoint.h"
#include "core/position.h"
#include "core/schema.h"
#include "platform/interrupter.h"

// What all connections to a PostgreSQL source have in common.
namespace millrace::postgres {

using Lsn = std::uint64_t;

// Reads X/Y. Nothing if it is anything else.
std::optional<Lsn> parse_lsn(std::string_view text);
std::string format_lsn(Lsn lsn);

class Row {
 public:
  explicit Row(std::vector<std::optional<std::string>> fields) : fields_(std::move(fields)) {}

  bool is_null(std::size_t column) const { return !fields_.at(column); }
  // NULL reads as empty, zero or false.
  std::string text(std::size_t column) const { return fields_.at(column).value_or(""); }
  std::int64_t integer(std::size_t column) const;
  bool flag(std::size_t column) const { return text(column) == "t"; }
  Lsn lsn(std::size_t column) const { return parse_lsn(text(column)).value_or(0); }

 private:
  std::vector<std::optional<std::string>> fields_;
};

using Rows = std::vector<Row>;

// For one thread at a time. After any error it must be discarded: it may have lost its settings.
class Connection {
 public:
  virtual ~Connection() = default;
  // Runs one or more statements, and returns the rows of the last.
  virtual Rows query(const std::string& sql) = 0;
  // The one row of a statement that always has one.
  Row query_row(const std::string& sql) { return query(sql).at(0); }
};

struct ServerFacts {
  int version = 0;  // such as 150004
  std::string system_id;
  std::uint32_t timeline = 0;  // 0 on a standby
  Duration wal_writer_delay{};
};

// One source server, as one run of a job sees it. Threads may share it.
class Server {
 public:
  explicit Server(Endpoint endpoint) : endpoint_(std::move(endpoint)) {}

  const Endpoint& endpoint() const { return endpoint_; }
  Interrupter& interrupter() { return interrupter_; }

  std::string connection_string(bool replication) const;
  // Fixes the settings that shape values, and makes sure that the address still leads to the server
  // that the first connection reached.
  void set_up(Connection& connection);

  // These two need a connection to have been set up.
  ServerFacts facts() const;
  LogPosition position(Lsn lsn) const;

  [[noreturn]] void throw_connect_error(std::string_view message) const;
  // `state` is the SQLSTATE; empty if the connection broke.
  [[noreturn]] void throw_query_error(std::string_view state, std::string_view message) const;

 private:
  std::string address() const;

  Endpoint endpoint_;
  Interrupter interrupter_;
  mutable std::mutex mutex_;
  std::optional<ServerFacts> facts_;
};

// The name that our connections give, which `synchronous_standby_names` could match.
inline constexpr std::string_view kApplicationName = "millrace";

// The search path is pg_catalog alone, so that no one's function can stand in for a built-in one.
// Reading rows needs more: without the schema of its operators, `>` on a type such as citext would
// resolve to that of text and disagree with ORDER BY.
std::string widen_search_path_sql(bool for_transaction);

std::string literal(std::string_view text);
std::string sql_name(const TableName& name);

}  // namespace millrace::postgres
