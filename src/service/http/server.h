#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "core/time.h"
#include "service/http/routes.h"

namespace millrace::http {

struct Limits {
  std::size_t connections = 128;
  std::uint32_t header_bytes = 8192;
  std::uint32_t body_bytes = 8192;
  // For a request and its response together.
  Duration exchange_time = std::chrono::seconds(10);
};

// Serves `routes` on a thread of its own for as long as it lives, one request to a connection.
class Server {
 public:
  // Port 0 means any free one. Throws if it cannot be had.
  Server(const std::string& address, std::uint16_t port, Routes routes, const Limits& limits = {});
  ~Server();

  std::uint16_t port() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace millrace::http
