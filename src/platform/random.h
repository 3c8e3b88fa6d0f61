#pragma once

#include <cstdint>
#include <random>
#include <string>

#include "core/text.h"

namespace millrace {

inline std::string random_bytes(std::size_t count) {
  std::random_device random;
  std::string bytes;
  while (bytes.size() < count) bytes += static_cast<char>(random());
  return bytes;
}

// Sixteen hexadecimal digits.
inline std::string random_uid() { return to_hex(random_bytes(8)); }

inline std::string random_uuid() {
  std::string bytes = random_bytes(16);
  bytes[6] = static_cast<char>((bytes[6] & 0x0f) | 0x40);
  bytes[8] = static_cast<char>((bytes[8] & 0x3f) | 0x80);
  std::string text;
  append_uuid_text(text, bytes);
  return text;
}

inline std::int64_t random_id() {
  std::random_device random;
  return std::uniform_int_distribution<std::int64_t>(1)(random);
}

}  // namespace millrace
