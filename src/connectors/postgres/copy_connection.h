#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "connectors/postgres/connection.h"

struct pg_conn;
struct pg_result;

namespace millrace::postgres {

TextRows rows_of(const pg_result* result);
// Empty if it has none.
std::string error_field(const pg_result* result, int code);

// A connection through libpq, for what libpqxx lacks: COPY and replication.
class CopyConnection final : public Connection {
 public:
  CopyConnection(Server& server, bool replication);

  TextRows query(const std::string& sql) override;
  // The same, calling `while_waiting` a few times a second until the answer comes.
  TextRows query_slowly(const std::string& sql, const std::function<void()>& while_waiting);

  // Runs COPY TO STDOUT or START_REPLICATION.
  void start_copy(const std::string& sql);
  // These two throw if the server has not answered in time. The connection is then of no more use.
  void start_copy(const std::string& sql, Instant deadline);
  void await_input(Instant deadline);
  // The next message, which lasts until the next call; nothing when the copy has ended well.
  std::optional<std::string_view> read_message();
  // The same without waiting; nothing if no whole message has arrived. For a copy that has no end.
  std::optional<std::string_view> poll_message();
  // If the stream has ended, it is for `poll_message` to say why.
  void send_message(std::string_view message);
  // Ends a COPY TO early. Its transaction must then be rolled back.
  void cancel_copy();
  // Asks the server to end the query that it is running then. It may outlive the connection.
  std::function<void()> canceller() const;

  int socket() const;
  int backend_pid() const;
  pg_conn* handle() const { return connection_.get(); }

 private:
  struct Deleter {
    void operator()(pg_conn* connection) const;
    void operator()(pg_result* result) const;
    void operator()(char* buffer) const;
  };
  using Result = std::unique_ptr<pg_result, Deleter>;

  void require_copy(const Result& result) const;
  int take_message(bool wait);
  TextRows collect_results();
  [[noreturn]] void fail(const pg_result* result = nullptr) const;

  Server& server_;
  bool lacks_publication_ = false;
  std::unique_ptr<pg_conn, Deleter> connection_;
  std::optional<Interrupter::Watch> watch_;
  std::unique_ptr<char, Deleter> message_;
};

}  // namespace millrace::postgres
