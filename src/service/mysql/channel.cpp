#include "service/mysql/channel.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "service/mysql/payload.h"

namespace millrace::mysql {
namespace {

constexpr std::size_t kHeaderBytes = 4;
constexpr std::size_t kBlockBytes = std::size_t{64} << 10;
// How long a refused packet may pause before we stop waiting for the rest of it.
constexpr std::chrono::milliseconds kDiscardPatience{500};

Instant steady_now() { return std::chrono::steady_clock::now(); }

}  // namespace

std::string Channel::read_command(Duration idle_time) {
  sequence_ = 0;
  std::string header;
  if (!transport_->read(header, kHeaderBytes, steady_now() + idle_time)) {
    throw net::Disconnected("the client was idle for too long");
  }
  return read_packet(header, limits_.packet_bytes, steady_now() + limits_.packet_time);
}

std::string Channel::read_handshake_packet(Instant deadline) {
  return read_packet("", limits_.handshake_packet_bytes, deadline);
}

void Channel::start_tls(net::TlsIdentity& identity, Instant deadline) {
  transport_ = &tls_.emplace(*transport_, identity, deadline);
}

std::string Channel::read_packet(std::string header, std::size_t most, Instant deadline) {
  const std::size_t size = read_header(std::move(header), deadline);
  if (size > most || size == kMaxFrameBytes) {
    discard_packet(size, deadline);
    throw ProtocolError(kPacketTooLarge,
                        fmt::format("the packet is larger than the limit of {} bytes.", most));
  }
  std::string payload;
  read_until(payload, size, deadline);
  return payload;
}

std::size_t Channel::read_header(std::string header, Instant deadline) {
  read_until(header, kHeaderBytes, deadline);
  PayloadReader fields(header);
  const std::size_t size = fields.integer(3);
  if (fields.integer(1) != sequence_++) {
    throw ProtocolError(kPacketsOutOfOrder,
                        "a packet is out of order. This port speaks the MySQL protocol.");
  }
  return size;
}

void Channel::read_until(std::string& into, std::size_t size, Instant deadline) {
  while (into.size() < size) {
    if (!transport_->read(into, size - into.size(), deadline)) {
      throw ProtocolError(kReadTimeout, "the packet did not arrive within the time limit.");
    }
  }
}

// A client reads no answer until it has sent its whole packet.
void Channel::discard_packet(std::size_t frame_bytes, Instant deadline) {
  const auto soon = [&] { return std::min(deadline, steady_now() + kDiscardPatience); };
  try {
    while (true) {
      for (std::size_t left = frame_bytes; left > 0;) {
        std::string block;
        if (steady_now() >= deadline || !transport_->read(block, left, soon())) return;
        left -= block.size();
      }
      if (frame_bytes < kMaxFrameBytes) return;
      frame_bytes = read_header("", soon());
    }
  } catch (const ProtocolError&) {
    return;  // its size is the first thing wrong with it
  }
}

void Channel::write(std::string_view payload) {
  // A packet that fills its last frame is ended by an empty one.
  std::size_t size = 0;
  do {
    size = std::min(payload.size(), kMaxFrameBytes);
    put_integer(output_, size, 3);
    put_integer(output_, sequence_++, 1);
    buffer(payload.substr(0, size));
    payload.remove_prefix(size);
  } while (size == kMaxFrameBytes);
}

void Channel::buffer(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += kBlockBytes) {
    output_ += bytes.substr(at, kBlockBytes);
    if (output_.size() >= kBlockBytes) flush();
  }
}

void Channel::flush() {
  if (!output_.empty()) transport_->write(output_, steady_now() + write_time_);
  output_.clear();
}

}  // namespace millrace::mysql
