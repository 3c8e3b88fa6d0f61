#pragma once

#include <array>
#include <cstddef>
#include <string_view>

// The servers' binary DECIMAL: big-endian groups of nine digits, inverted when negative.
namespace millrace::mysql_source {

// A column has at most 65 digits, but a computed value inside JSON may have more.
inline constexpr unsigned kMaxDecimalDigits = 81;

// With room for a sign, a zero and a point.
using DecimalBuffer = std::array<char, kMaxDecimalDigits + 3>;

std::size_t decimal_size(unsigned precision, unsigned scale);

// Plain digits with the whole scale, somewhere in `buffer`.
std::string_view print_decimal(std::string_view bytes, unsigned precision, unsigned scale,
                               DecimalBuffer& buffer);

}  // namespace millrace::mysql_source
