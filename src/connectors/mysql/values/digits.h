#pragma once

#include <cstdint>

namespace millrace::mysql_source {

// Writes the last `count` decimal digits of `number`, with leading zeros. Returns their end.
inline char* put_digits(char* out, std::uint32_t number, unsigned count) {
  for (unsigned place = count; place-- > 0; number /= 10) {
    out[place] = static_cast<char>('0' + number % 10);
  }
  return out + count;
}

}  // namespace millrace::mysql_source
