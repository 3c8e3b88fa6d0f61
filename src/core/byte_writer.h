#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace millrace {

// `size` is at most eight.
inline void append_little_endian(std::string& out, std::uint64_t number, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) out += static_cast<char>(number >> (8 * i));
}

}  // namespace millrace
