#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "core/endpoint.h"
#include "core/schema.h"
#include "core/text_row.h"
#include "platform/interrupter.h"

struct st_mysql;

namespace millrace::mysql_source {

struct ServerFacts {
  bool mariadb = false;
  int version = 0;  // such as 80402
  std::string identity;
  std::uint32_t server_id = 0;
  bool has_gtids = false;  // every transaction gets one
  bool folds_names = false;
  UnixMillis clock_ahead = 0;  // of ours
  bool logs_cascades = false;  // the binlog has the rows that foreign keys change
};

// An error that the server or the client library reported, for callers that expect some.
class ServerError : public Error {
 public:
  ServerError(const Error& error, unsigned number, std::string_view cause)
      : Error(error), number_(number), cause_(cause) {}
  unsigned number() const { return number_; }
  // In the server's or the library's own words.
  const std::string& cause() const { return cause_; }

 private:
  unsigned number_;
  std::string cause_;
};

// What a server is to us. A catalog's statements wait for locks and answers as long as their users
// like; a job's give up and try again.
enum class Role : std::uint8_t { kSource, kCatalog };

// One server, as one run of a job or one catalog sees it. Threads may share it.
class Server {
 public:
  static constexpr int kConnectSeconds = 5;
  // Below the time after which a task counts as stalled.
  static constexpr int kSilenceSeconds = 90;

  explicit Server(Endpoint endpoint, Role role = Role::kSource);

  const Endpoint& endpoint() const { return endpoint_; }
  std::string address() const;
  std::string password() const;
  int silence_seconds() const;
  Interrupter& interrupter() { return interrupter_; }

  // Whether the next connection is to ask for TLS. Throws if it must and the server has none.
  bool uses_tls();
  // Refuses plain text where TLS is required, fixes the settings that shape values, and makes sure
  // that the address still leads to the server that the first connection reached.
  void set_up(QueryConnection& connection);
  // Needs a connection to have been set up.
  ServerFacts facts() const;

  [[noreturn]] void fail(unsigned number, std::string_view message) const;
  // The same for a connection that was made, where the library blames TLS for any break.
  [[noreturn]] void fail_query(unsigned number, std::string_view message) const;

 private:
  bool offers_tls() const;
  [[noreturn]] void refuse_plain_text() const;

  Endpoint endpoint_;
  Role role_;
  Interrupter interrupter_;
  mutable std::mutex mutex_;
  std::optional<ServerFacts> facts_;
  mutable std::atomic<std::optional<bool>> offers_tls_;  // asked again after any lost connection
};

// Why the endpoint's TLS settings cannot be honoured; empty if they can.
std::string_view obstacle_to_tls(const Endpoint& endpoint);
// From version 3.4, the library checks a certificate wholly, with the host's name, or not at all.
bool must_verify_host(const Endpoint& endpoint);
// Tells the client library whether to check the server's certificate, and which files to use.
void ask_for_tls(st_mysql* connection, const Endpoint& endpoint);

// The assignments that say how long the server waits for us to speak or to read. By default it must
// not give up while the log is held.
std::string patience_sql(int seconds = 86'400);

// Safe whatever the text holds, since our sessions have an empty sql_mode.
std::string literal(std::string_view text);
std::string sql_name(std::string_view name);
std::string sql_name(const TableName& name);

}  // namespace millrace::mysql_source
