#include "service/mysql/payload.h"

#include <algorithm>

namespace millrace::mysql {
namespace {

// A packed integer below the first of these is one byte; the others say how many bytes follow.
constexpr std::uint8_t kNullMark = 0xfb;
constexpr std::uint8_t kTwoBytes = 0xfc;
constexpr std::uint8_t kThreeBytes = 0xfd;
constexpr std::uint8_t kEightBytes = 0xfe;

}  // namespace

std::string_view PayloadReader::bytes(std::size_t count) {
  if (count > rest_.size()) throw ProtocolError(kMalformedPacket, "the packet ends too early.");
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

std::uint64_t PayloadReader::integer(std::size_t bytes) {
  const std::string_view taken = this->bytes(bytes);
  std::uint64_t number = 0;
  for (std::size_t i = bytes; i-- > 0;) number = number << 8U | static_cast<std::uint8_t>(taken[i]);
  return number;
}

std::uint64_t PayloadReader::packed_integer() {
  const std::uint64_t first = integer(1);
  if (first < kNullMark) return first;
  if (first == kTwoBytes) return integer(2);
  if (first == kThreeBytes) return integer(3);
  if (first == kEightBytes) return integer(8);
  throw ProtocolError(kMalformedPacket, "the packet holds an invalid length.");
}

std::string_view PayloadReader::terminated_string() {
  const std::string_view text = bytes(std::min(rest_.find('\0'), rest_.size()));
  if (!empty()) bytes(1);
  return text;
}

void put_integer(std::string& out, std::uint64_t number, std::size_t bytes) {
  for (; bytes > 0; --bytes, number >>= 8U) out += static_cast<char>(number & 0xffU);
}

void put_packed_integer(std::string& out, std::uint64_t number) {
  const auto put_marked = [&](std::uint8_t mark, std::size_t bytes) {
    put_integer(out, mark, 1);
    put_integer(out, number, bytes);
  };
  if (number < kNullMark) {
    put_integer(out, number, 1);
  } else if (number <= 0xffff) {
    put_marked(kTwoBytes, 2);
  } else if (number <= 0xffffff) {
    put_marked(kThreeBytes, 3);
  } else {
    put_marked(kEightBytes, 8);
  }
}

void put_packed_string(std::string& out, std::string_view text) {
  put_packed_integer(out, text.size());
  out += text;
}

void put_terminated_string(std::string& out, std::string_view text) {
  out += text;
  out += '\0';
}

}  // namespace millrace::mysql
