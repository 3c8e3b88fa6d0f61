#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "service/mysql/server_limits.h"
#include "service/net/tls.h"

namespace millrace::mysql {

// Packets over a transport: frames, their sequence numbers, and buffered output.
//
// After a read throws ProtocolError the stream is out of step: report it and disconnect.
class Channel {
 public:
  Channel(net::Transport& transport, const Limits& limits)
      : transport_(&transport), limits_(limits), write_time_(limits.handshake_time) {}

  // Waits for the packet that starts the next exchange.
  std::string read_command(Duration idle_time);
  std::string read_handshake_packet(Instant deadline);
  void start_tls(net::TlsIdentity& identity, Instant deadline);
  bool is_encrypted() const { return tls_.has_value(); }

  void write(std::string_view payload);
  void flush();
  // How long the client may take over the next 64 KiB.
  void set_write_time(Duration time) { write_time_ = time; }

 private:
  std::string read_packet(std::string header, std::size_t most, Instant deadline);
  // Completes `header` and returns the frame's size.
  std::size_t read_header(std::string header, Instant deadline);
  void read_until(std::string& into, std::size_t size, Instant deadline);
  void discard_packet(std::size_t frame_bytes, Instant deadline);
  void buffer(std::string_view bytes);

  net::Transport* transport_;
  std::optional<net::TlsTransport> tls_;
  Limits limits_;
  Duration write_time_;
  std::uint8_t sequence_ = 0;
  std::string output_;
};

}  // namespace millrace::mysql
