#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/error.h"

namespace millrace {

// Takes fields off the front of a source's log message. Throws kBadLog rather than read past it.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  std::string_view take(std::size_t size) {
    if (size > rest_.size()) fail();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  std::uint8_t byte() { return static_cast<std::uint8_t>(take(1).front()); }
  std::string_view until_nul() {
    const std::string_view taken = take(rest_.find('\0'));
    take(1);
    return taken;
  }
  std::uint64_t big_endian(std::size_t size) {
    std::uint64_t number = 0;
    for (const char c : take(size)) number = number << 8U | static_cast<std::uint8_t>(c);
    return number;
  }
  // `size` is at most eight.
  std::uint64_t little_endian(std::size_t size) {
    std::uint64_t number = 0;
    unsigned shift = 0;
    for (const char c : take(size)) {
      number |= std::uint64_t{static_cast<std::uint8_t>(c)} << shift;
      shift += 8;
    }
    return number;
  }
  // MySQL's length-encoded integer.
  std::uint64_t packed_integer() {
    const std::uint8_t first = byte();
    if (first < 251) return first;
    if (first == 252) return little_endian(2);
    if (first == 253) return little_endian(3);
    if (first == 254) return little_endian(8);
    throw Error(Reason::kBadLog, "a message in the source's log holds a malformed length.");
  }

 private:
  [[noreturn]] static void fail() {
    throw Error(Reason::kBadLog, "a message in the source's log ends too early.");
  }

  std::string_view rest_;
};

}  // namespace millrace
