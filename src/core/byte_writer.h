#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

namespace millrace {

// `size` is at most eight.
inline void append_little_endian(std::string& out, std::uint64_t number, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) out += static_cast<char>(number >> (8 * i));
}

template <typename Integer>
void append_big_endian(std::string& out, Integer number) {
  std::array<char, sizeof(Integer)> bytes{};
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] =
        static_cast<char>(static_cast<std::uint64_t>(number) >> (8 * (bytes.size() - 1 - i)));
  }
  out.append(bytes.data(), bytes.size());
}

}  // namespace millrace
