#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "service/http/message.h"
#include "service/net/server.h"
#include "service/net/tls.h"

namespace millrace::http {

struct Limits {
  std::size_t connections = 128;
  std::uint32_t header_bytes = 8192;
  std::uint32_t body_bytes = 8192;
  // For a request to arrive, and again for its response to be taken.
  Duration exchange_time = std::chrono::seconds(10);
};

struct ServerOptions {
  std::string address = "127.0.0.1";
  std::uint16_t port = 0;           // 0 means any free one
  net::TlsIdentity* tls = nullptr;  // with one, plain HTTP is refused
  Limits limits;
};

// Runs on the connection's own thread, so it may block.
using Handler = std::function<Response(const Request&)>;

// Answers one request to a connection, from construction until `stop`.
class Server {
 public:
  // Throws if the port cannot be had.
  Server(ServerOptions options, Handler handler);

  std::uint16_t port() const { return server_.port(); }
  // Returns once no handler runs.
  void stop() { server_.stop(); }

 private:
  void serve(net::Socket& socket) const;
  void exchange(net::Transport& stream, const net::Socket& socket, Instant deadline) const;

  ServerOptions options_;
  Handler handler_;
  net::Server server_;  // last, so that its threads end first
};

}  // namespace millrace::http
