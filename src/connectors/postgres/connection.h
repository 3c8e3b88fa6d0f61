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
#include "core/text_row.h"
#include "platform/interrupter.h"

// What all connections to a PostgreSQL server have in common.
namespace millrace::postgres {

using Lsn = std::uint64_t;

// Reads X/Y. Nothing if it is anything else.
std::optional<Lsn> parse_lsn(std::string_view text);
std::string format_lsn(Lsn lsn);

// 0 for NULL.
inline Lsn lsn_at(const TextRow& row, std::size_t column) {
  return parse_lsn(row.text(column)).value_or(0);
}

// A query may be several statements, and gives the rows of the last.
using Connection = QueryConnection;

inline Lsn flushed_lsn(Connection& connection) {
  return lsn_at(connection.query_row("SELECT pg_current_wal_flush_lsn()"), 0);
}

struct ServerFacts {
  int version = 0;  // such as 150004
  std::string system_id;
  std::uint32_t timeline = 0;  // 0 on a standby
  Duration wal_writer_delay{};
};

// What a server is to us. It decides the sessions' settings, and whom errors blame.
enum class Role : std::uint8_t { kSource, kDestination, kCatalog };

// One server, as one run of a job or one catalog sees it. Threads may share it.
class Server {
 public:
  explicit Server(Endpoint endpoint, Role role = Role::kSource)
      : endpoint_(std::move(endpoint)), role_(role) {}

  const Endpoint& endpoint() const { return endpoint_; }
  std::string address() const;
  Interrupter& interrupter() { return interrupter_; }

  std::string connection_string(bool replication) const;
  // Fixes the settings that shape values. For a job, makes sure that the address still leads to the
  // server that the first connection reached.
  void set_up(Connection& connection);

  // These two need a connection to have been set up.
  ServerFacts facts() const;
  LogPosition position(Lsn lsn) const;

  [[noreturn]] void throw_connect_error(std::string_view message) const;
  // `state` is the SQLSTATE; empty if the connection broke.
  [[noreturn]] void throw_query_error(std::string_view state, std::string_view message) const;

 private:
  Endpoint endpoint_;
  Role role_;
  Interrupter interrupter_;
  mutable std::mutex mutex_;
  std::optional<ServerFacts> facts_;
};

// The name that our connections to a source give, which `synchronous_standby_names` could match.
inline constexpr std::string_view kApplicationName = "millrace";

// The search path is pg_catalog alone, so that no one's function can stand in for a built-in one.
// Reading rows needs more: without the schema of its operators, `>` on a type such as citext would
// resolve to that of text and disagree with ORDER BY.
std::string widen_search_path_sql(bool for_transaction);

std::string literal(std::string_view text);
std::string sql_name(const TableName& name);

}  // namespace millrace::postgres
