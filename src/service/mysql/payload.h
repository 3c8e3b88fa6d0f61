#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "service/mysql/protocol.h"

// The protocol's basic encodings. Integers are little-endian.
namespace millrace::mysql {

// A refusal that has its own number in the protocol.
class ProtocolError : public std::runtime_error {
 public:
  ProtocolError(ErrorCode code, const std::string& message)
      : std::runtime_error(message), code_(code) {}
  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

// Reads a packet from the front. Throws ProtocolError rather than pass its end.
class PayloadReader {
 public:
  explicit PayloadReader(std::string_view payload) : rest_(payload) {}

  bool empty() const { return rest_.empty(); }
  std::uint64_t integer(std::size_t bytes);
  std::uint64_t packed_integer();
  std::string_view bytes(std::size_t count);
  std::string_view packed_string() { return bytes(packed_integer()); }
  // Up to a zero byte or the end.
  std::string_view terminated_string();
  std::string_view rest() { return bytes(rest_.size()); }

 private:
  std::string_view rest_;
};

void put_integer(std::string& out, std::uint64_t number, std::size_t bytes);
void put_packed_integer(std::string& out, std::uint64_t number);
void put_packed_string(std::string& out, std::string_view text);
void put_terminated_string(std::string& out, std::string_view text);

}  // namespace millrace::mysql
