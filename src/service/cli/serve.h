#pragma once

#include <cstdint>
#include <string>

namespace millrace::cli {

struct ServeOptions {
  std::string data_dir = "millrace-data";
  std::string bind = "127.0.0.1";
  std::uint16_t port = 9030;
  std::uint16_t http_port = 8030;
  std::string log_level = "info";
  bool no_statistics = false;
};

// Runs the service until SIGTERM or SIGINT. Call it before any thread is started.
void serve(const ServeOptions& options);

}  // namespace millrace::cli
