#pragma once

#include <endian.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

namespace millrace {

// `size` is at most eight.
inline void append_little_endian(std::string& out, std::uint64_t number, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) out += static_cast<char>(number >> (8 * i));
}

template <typename Integer>
void put_big_endian(char* out, Integer number) {
  const std::uint64_t bits =
      htobe64(static_cast<std::uint64_t>(number) << (64 - 8 * sizeof(Integer)));
  std::memcpy(out, &bits, sizeof(Integer));
}

template <typename Integer>
void append_big_endian(std::string& out, Integer number) {
  std::array<char, sizeof(Integer)> bytes{};
  put_big_endian(bytes.data(), number);
  out.append(bytes.data(), bytes.size());
}

}  // namespace millrace
