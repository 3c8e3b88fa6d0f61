#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "service/mysql/server_limits.h"
#include "sql/session.h"

namespace millrace::mysql {

struct ServerOptions {
  std::string address = "127.0.0.1";
  std::uint16_t port = 0;  // 0 means any free one
  std::string product_version;
  Limits limits;
};

// Serves sessions over the MySQL protocol. One thread does all socket I/O, and each connection has
// a thread for its statements, so a long one holds up nobody else.
class Server {
 public:
  // Takes the port, or throws. Clients wait in the backlog until `start`.
  explicit Server(ServerOptions options);
  ~Server();

  std::uint16_t port() const;
  void start(sql::SessionFactory open_session);
  // Cancels every statement, and returns once every session is gone.
  void stop();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace millrace::mysql
