#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// From the text in which values travel to PostgreSQL's binary forms. Each gives nothing, or false,
// for text that is no value of the type.
namespace millrace::postgres::destination {

// Days since 2000-01-01.
std::optional<std::int32_t> date_days(std::string_view text);
// Microseconds since 2000-01-01 00:00:00.
std::optional<std::int64_t> timestamp_micros(std::string_view text);

// Also false if a column with this modifier would round the number, or overflow.
bool append_numeric(std::string& out, std::string_view text, int modifier);
bool append_uuid(std::string& out, std::string_view text);

}  // namespace millrace::postgres::destination
