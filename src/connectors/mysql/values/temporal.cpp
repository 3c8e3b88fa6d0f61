#include "connectors/mysql/values/temporal.h"

#include <chrono>

#include "connectors/mysql/values/digits.h"
#include "connectors/mysql/values/logged_type.h"

namespace millrace::mysql_source {
namespace {

constexpr unsigned kMicrosecondBits = 24;
constexpr std::uint32_t kSecondsPerDay = 86'400;
// Microseconds in one unit of a fraction that is stored in so many bytes.
constexpr std::array<std::uint32_t, 4> kFractionUnits{0, 10'000, 100, 1};

struct Moment {
  bool negative = false;
  std::uint32_t year = 0;
  std::uint32_t month = 0;
  std::uint32_t day = 0;
  std::uint32_t hour = 0;
  std::uint32_t minute = 0;
  std::uint32_t second = 0;
  std::uint32_t microsecond = 0;
};

std::uint32_t bit_field(std::uint64_t number, unsigned lowest, unsigned count) {
  return static_cast<std::uint32_t>(number >> lowest & ((std::uint64_t{1} << count) - 1));
}

std::uint64_t magnitude(std::int64_t number) {
  const auto bits = static_cast<std::uint64_t>(number);
  return number < 0 ? 0 - bits : bits;
}

std::uint32_t read_microseconds(ByteReader& reader) {
  const std::size_t size = reader.rest().size();
  return static_cast<std::uint32_t>(reader.big_endian(size)) * kFractionUnits.at(size);
}

Moment time_from_bits(bool negative, std::uint64_t bits, std::uint32_t microsecond) {
  return {.negative = negative,
          .hour = bit_field(bits, 12, 10),
          .minute = bit_field(bits, 6, 6),
          .second = bit_field(bits, 0, 6),
          .microsecond = microsecond};
}

Moment datetime_from_bits(std::uint64_t bits, std::uint32_t microsecond) {
  const std::uint32_t months = bit_field(bits, 22, 17);
  return {.year = months / 13,
          .month = months % 13,
          .day = bit_field(bits, 17, 5),
          .hour = bit_field(bits, 12, 5),
          .minute = bit_field(bits, 6, 6),
          .second = bit_field(bits, 0, 6),
          .microsecond = microsecond};
}

// The seconds and the fraction together are one number, offset so that it sorts as bytes.
Moment read_time(ByteReader& reader) {
  const std::size_t size = reader.rest().size();
  const std::size_t fraction_bytes = size - 3;
  const std::int64_t number =
      static_cast<std::int64_t>(reader.big_endian(size)) - (std::int64_t{1} << (8 * size - 1));
  const std::uint64_t bits = magnitude(number);
  return time_from_bits(number < 0, bits >> 8 * fraction_bytes,
                        bit_field(bits, 0, 8 * fraction_bytes) * kFractionUnits.at(fraction_bytes));
}

Moment from_epoch(std::uint64_t seconds, std::uint32_t microsecond) {
  if (seconds == 0 && microsecond == 0) return {};  // the zero date
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(seconds / kSecondsPerDay))};
  const auto of_day = static_cast<std::uint32_t>(seconds % kSecondsPerDay);
  return {.year = static_cast<std::uint32_t>(static_cast<int>(date.year())),
          .month = static_cast<unsigned>(date.month()),
          .day = static_cast<unsigned>(date.day()),
          .hour = of_day / 3600,
          .minute = of_day / 60 % 60,
          .second = of_day % 60,
          .microsecond = microsecond};
}

// The old formats are the numbers YYYYMMDD and HHMMSS.
Moment from_decimal_digits(bool negative, std::uint32_t date, std::uint32_t time) {
  return {.negative = negative,
          .year = date / 10'000,
          .month = date / 100 % 100,
          .day = date % 100,
          .hour = time / 10'000,
          .minute = time / 100 % 100,
          .second = time % 100};
}

Moment read_moment(std::uint8_t type, ByteReader& reader) {
  switch (type) {
    case field::kDatetime: {
      const std::uint64_t bits = reader.big_endian(5);
      return datetime_from_bits(bits, read_microseconds(reader));
    }
    case field::kTimestamp: {
      const std::uint64_t seconds = reader.big_endian(4);
      return from_epoch(seconds, read_microseconds(reader));
    }
    case field::kTime: return read_time(reader);
    case field::kDate: {
      const std::uint64_t bits = reader.little_endian(3);
      return {.year = bit_field(bits, 9, 15),
              .month = bit_field(bits, 5, 4),
              .day = bit_field(bits, 0, 5)};
    }
    case field::kOldTimestamp: return from_epoch(reader.little_endian(4), 0);
    case field::kOldDatetime: {
      const std::uint64_t digits = reader.little_endian(8);
      return from_decimal_digits(false, digits / 1'000'000, digits % 1'000'000);
    }
    case field::kOldTime: {
      const std::int64_t digits = static_cast<std::int64_t>(reader.little_endian(3) << 40U) >> 40;
      return from_decimal_digits(digits < 0, 0, magnitude(digits));
    }
    default: malformed_value("date or time");
  }
}

char* put_date(char* out, const Moment& moment) {
  out = put_digits(out, moment.year, 4);
  *out++ = '-';
  out = put_digits(out, moment.month, 2);
  *out++ = '-';
  return put_digits(out, moment.day, 2);
}

char* put_time(char* out, const Moment& moment) {
  if (moment.negative) *out++ = '-';
  out = put_digits(out, moment.hour, moment.hour < 100 ? 2 : 3);
  *out++ = ':';
  out = put_digits(out, moment.minute, 2);
  *out++ = ':';
  out = put_digits(out, moment.second, 2);
  *out++ = '.';
  return put_digits(out, moment.microsecond, 6);
}

bool is_time_type(std::uint8_t type) { return type == field::kTime || type == field::kOldTime; }

std::string_view print_moment(std::uint8_t type, const Moment& moment, TemporalBuffer& buffer) {
  if (moment.year > 9999 || moment.month > 12 || moment.day > 31 || moment.hour > 838 ||
      moment.minute > 59 || moment.second > 59 || moment.microsecond > 999'999) {
    malformed_value("date or time");
  }
  char* const start = buffer.data();
  if (is_time_type(type)) return {start, put_time(start, moment)};
  char* end = put_date(start, moment);
  if (type == field::kDate) return {start, end};
  *end++ = ' ';
  return {start, put_time(end, moment)};
}

}  // namespace

std::string_view print_logged_temporal(const LoggedType& logged, std::string_view bytes,
                                       TemporalBuffer& buffer) {
  ByteReader reader(bytes);
  return print_moment(logged.type, read_moment(logged.type, reader), buffer);
}

std::string_view print_packed_temporal(std::uint8_t type, std::int64_t packed,
                                       TemporalBuffer& buffer) {
  const std::uint64_t bits = magnitude(packed) >> kMicrosecondBits;
  const std::uint32_t microsecond = bit_field(magnitude(packed), 0, kMicrosecondBits);
  const Moment moment = is_time_type(type) ? time_from_bits(packed < 0, bits, microsecond)
                                           : datetime_from_bits(bits, microsecond);
  return print_moment(type, moment, buffer);
}

std::string_view trim_fraction(std::string_view text) {
  if (text.rfind('.') == std::string_view::npos) return text;
  while (text.back() == '0') text.remove_suffix(1);
  if (text.back() == '.') text.remove_suffix(1);
  return text;
}

}  // namespace millrace::mysql_source
