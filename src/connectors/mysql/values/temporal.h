#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "connectors/mysql/values/values.h"

namespace millrace::mysql_source {

using TemporalBuffer = std::array<char, 32>;

// These print as the server does at its finest precision: a time has six digits of fraction.

// A value of a row image, of any date or time type. A TIMESTAMP is printed in UTC.
std::string_view print_logged_temporal(const LoggedType& logged, std::string_view bytes,
                                       TemporalBuffer& buffer);
// A value inside binary JSON, where all these types are packed into 64 bits.
std::string_view print_packed_temporal(std::uint8_t type, std::int64_t packed,
                                       TemporalBuffer& buffer);

// Drops the zeros that end a fraction, and then a bare point.
std::string_view trim_fraction(std::string_view text);

}  // namespace millrace::mysql_source
