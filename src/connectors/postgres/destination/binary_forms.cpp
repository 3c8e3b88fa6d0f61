#include "connectors/postgres/destination/binary_forms.h"

#include <algorithm>
#include <array>
#include <limits>

#include "connectors/postgres/binary_rows.h"
#include "core/byte_writer.h"
#include "core/calendar.h"
#include "core/text.h"

namespace millrace::postgres::destination {
namespace {

template <typename Integer>
std::optional<Integer> infinity_in(std::string_view text) {
  if (text == "infinity") return std::numeric_limits<Integer>::max();
  if (text == "-infinity") return std::numeric_limits<Integer>::min();
  return std::nullopt;
}

// A finite decimal. `whole` has no leading zero.
struct Digits {
  std::string_view whole;
  std::string_view fraction;

  // The digit that counts 10 to the `power`.
  int at(std::ptrdiff_t power) const {
    if (power >= std::ssize(whole) || -power > std::ssize(fraction)) return 0;
    return (power >= 0 ? whole[whole.size() - 1 - power] : fraction[-power - 1]) - '0';
  }

  bool fits(int modifier) const {
    if (modifier < 4) return true;
    const int precision = (modifier - 4) >> 16;
    const int scale = (((modifier - 4) & 0x7ff) ^ 0x400) - 0x400;
    for (std::ptrdiff_t power = -std::ssize(fraction); power < -scale; ++power) {
      if (at(power) != 0) return false;
    }
    for (std::ptrdiff_t power = precision - scale; power < std::ssize(whole); ++power) {
      if (at(power) != 0) return false;
    }
    return true;
  }
};

void append_numeric_header(std::string& out, std::ptrdiff_t groups, std::ptrdiff_t weight,
                           std::uint16_t sign, std::size_t scale) {
  append_big_endian(out, static_cast<std::uint16_t>(groups));
  append_big_endian(out, static_cast<std::int16_t>(weight));
  append_big_endian(out, sign);
  append_big_endian(out, static_cast<std::uint16_t>(scale));
}

}  // namespace

std::optional<std::int32_t> date_days(std::string_view text) {
  if (const auto infinity = infinity_in<std::int32_t>(text)) return infinity;
  const auto days = calendar::parse_date(text);
  if (!days) return std::nullopt;
  return static_cast<std::int32_t>(*days - kEpochDay);
}

std::optional<std::int64_t> timestamp_micros(std::string_view text) {
  if (const auto infinity = infinity_in<std::int64_t>(text)) return infinity;
  const auto moment = calendar::parse_moment(text);
  if (!moment) return std::nullopt;
  return (moment->days - kEpochDay) * calendar::kMicrosPerDay + moment->micros;
}

// Groups of four digits, the first of which counts 10000 to the weight.
bool append_numeric(std::string& out, std::string_view text, int modifier) {
  constexpr std::uint16_t kNegative = 0x4000;
  for (const auto& [word, sign] : {std::pair<std::string_view, std::uint16_t>{"NaN", 0xC000},
                                   {"Infinity", 0xD000},
                                   {"-Infinity", 0xF000}}) {
    if (text != word) continue;
    append_numeric_header(out, 0, 0, sign, 0);
    return true;
  }
  const bool negative = skip_prefix(text, "-");
  const std::size_t point = std::min(text.find('.'), text.size());
  Digits digits{text.substr(0, point), text.substr(std::min(point + 1, text.size()))};
  if (text.empty() || !std::ranges::all_of(digits.whole, is_digit) ||
      !std::ranges::all_of(digits.fraction, is_digit))
    return false;
  while (skip_prefix(digits.whole, "0")) {
  }
  if (!digits.fits(modifier)) return false;

  const std::ptrdiff_t highest = (std::ssize(digits.whole) + 3) / 4 - 1;
  const std::ptrdiff_t lowest = -((std::ssize(digits.fraction) + 3) / 4);
  append_numeric_header(out, highest - lowest + 1, highest, negative ? kNegative : 0,
                        digits.fraction.size());
  for (std::ptrdiff_t group = highest; group >= lowest; --group) {
    int number = 0;
    for (int place = 3; place >= 0; --place) number = number * 10 + digits.at(group * 4 + place);
    append_big_endian(out, static_cast<std::uint16_t>(number));
  }
  return true;
}

bool append_uuid(std::string& out, std::string_view text) {
  std::array<char, 32> hex{};
  if (text.size() - std::ranges::count(text, '-') != hex.size()) return false;
  std::ranges::remove_copy(text, hex.begin(), '-');
  return append_from_hex(out, {hex.data(), hex.size()});
}

}  // namespace millrace::postgres::destination
