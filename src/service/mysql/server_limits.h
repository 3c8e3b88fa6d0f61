#pragma once

#include <chrono>
#include <cstddef>

#include "core/time.h"

namespace millrace::mysql {

struct Limits {
  std::size_t connections = 256;
  std::size_t packet_bytes = std::size_t{4} << 20;
  std::size_t handshake_packet_bytes = std::size_t{64} << 10;
  // For each connection. The bytes count texts and parameters that were sent ahead.
  std::size_t prepared_statements = 1024;
  std::size_t prepared_bytes = std::size_t{16} << 20;

  Duration handshake_time = std::chrono::seconds(10);
  // From a packet's first byte to its last. The session says how long the client may be idle.
  Duration packet_time = std::chrono::seconds(30);
};

}  // namespace millrace::mysql
