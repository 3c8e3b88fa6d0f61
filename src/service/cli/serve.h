#pragma once

#include <cstdint>
#include <string>

namespace millrace::cli {

struct ServeOptions {
  std::string data_dir = "millrace-data";
  std::string bind = "127.0.0.1";
  std::uint16_t port = 9030;
  std::uint16_t http_port = 8030;
  std::string root_password_file;
  std::string tls_cert;
  std::string tls_key;
  bool require_tls = false;
  std::size_t max_connections = 256;
  std::int64_t idle_timeout = 28'800;
  std::string log_level = "info";
  std::string log_format = "text";
  bool no_statistics = false;
};

// Runs the service until SIGTERM or SIGINT. Call it before any thread is started.
void serve(const ServeOptions& options);

}  // namespace millrace::cli
