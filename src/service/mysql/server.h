#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "service/mysql/connection.h"
#include "service/net/server.h"

namespace millrace::mysql {

struct ServerOptions {
  std::string address = "127.0.0.1";
  std::uint16_t port = 0;  // 0 means any free one
  std::string product_version;
  Limits limits;
  std::optional<std::chrono::seconds> idle_timeout;  // for new sessions, in place of their default
};

// Serves sessions over the MySQL protocol. Each connection has a thread, so a long statement holds
// up nobody else.
class Server {
 public:
  // Takes the port, or throws. Clients wait in the backlog until `start`.
  explicit Server(ServerOptions options);

  std::uint16_t port() const { return server_.port(); }
  void start(const Admission& admission, sql::SessionFactory open_session);
  // Cancels every statement, and returns once every session is gone.
  void stop() { server_.stop(); }

 private:
  struct Peer {
    net::Socket* socket = nullptr;
    Connection* connection = nullptr;
  };

  void serve(net::Socket& socket);
  void kill(const sql::Kill& order);

  ServerOptions options_;
  Admission admission_;
  sql::SessionFactory open_session_;
  std::mutex mutex_;  // guards the two below
  std::uint32_t last_id_ = 0;
  std::map<std::uint32_t, Peer> peers_;
  net::Server server_;  // last, so that its threads end first
};

}  // namespace millrace::mysql
