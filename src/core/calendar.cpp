#include "core/calendar.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include "core/text.h"

namespace millrace::calendar {
namespace {

constexpr int kFractionDigits = 6;
// The calendar repeats every 400 years, and std::chrono's years end long before PostgreSQL's.
constexpr std::int64_t kEraYears = 400;
constexpr std::int64_t kEraDays = 146'097;

// Takes the digits at the front; -1 if there are none.
std::int64_t take_number(std::string_view& text) {
  constexpr std::size_t kDigitsMax = 9;
  std::int64_t number = 0;
  std::size_t count = 0;
  for (; count < std::min(text.size(), kDigitsMax) && is_digit(text[count]); ++count)
    number = number * 10 + (text[count] - '0');
  text.remove_prefix(count);
  return count == 0 ? -1 : number;
}

// Takes "2024-03-09" from the front. What follows may end in " BC".
std::optional<std::int64_t> take_date(std::string_view& text) {
  std::int64_t year = take_number(text);
  const std::int64_t month = skip_prefix(text, "-") ? take_number(text) : -1;
  const std::int64_t day = skip_prefix(text, "-") ? take_number(text) : -1;
  if (year < 1 || month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  if (text.ends_with(" BC")) {
    text.remove_suffix(3);
    year = 1 - year;
  }
  const std::chrono::year_month_day date(std::chrono::year(static_cast<int>(year % kEraYears)),
                                         std::chrono::month(month), std::chrono::day(day));
  if (!date.ok()) return std::nullopt;
  return year / kEraYears * kEraDays + std::chrono::sys_days(date).time_since_epoch().count();
}

char* put_pair(char* out, unsigned number) {
  out[0] = static_cast<char>('0' + number / 10);
  out[1] = static_cast<char>('0' + number % 10);
  return out + 2;
}

char* put_date(char* out, std::int64_t days, bool& before_christ) {
  constexpr int kYearDigitsMax = 20;
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days % kEraDays))};
  std::int64_t year = static_cast<int>(date.year()) + days / kEraDays * kEraYears;
  before_christ = year < 1;
  if (before_christ) year = 1 - year;
  out = year < 10'000 ? put_pair(put_pair(out, year / 100), year % 100)
                      : std::to_chars(out, out + kYearDigitsMax, year).ptr;
  *out++ = '-';
  out = put_pair(out, static_cast<unsigned>(date.month()));
  *out++ = '-';
  return put_pair(out, static_cast<unsigned>(date.day()));
}

char* put_time(char* out, std::int64_t micros) {
  const auto seconds = static_cast<unsigned>(micros / kMicrosPerSecond);
  const auto fraction = static_cast<unsigned>(micros % kMicrosPerSecond);
  out = put_pair(out, seconds / 3600);
  *out++ = ':';
  out = put_pair(out, seconds / 60 % 60);
  *out++ = ':';
  out = put_pair(out, seconds % 60);
  if (fraction == 0) return out;
  *out++ = '.';
  out = put_pair(put_pair(put_pair(out, fraction / 10'000), fraction / 100 % 100), fraction % 100);
  while (out[-1] == '0') --out;
  return out;
}

char* put_text(char* out, std::string_view text) { return std::ranges::copy(text, out).out; }

}  // namespace

std::optional<std::int64_t> parse_date(std::string_view text) {
  const auto days = take_date(text);
  return text.empty() ? days : std::nullopt;
}

[[gnu::flatten]] std::optional<Moment> parse_moment(std::string_view text) {
  const auto days = take_date(text);
  if (!days || !skip_prefix(text, " ")) return std::nullopt;
  if (text.ends_with("+00")) text.remove_suffix(3);
  const auto micros = parse_time(text);
  if (!micros) return std::nullopt;
  return Moment{*days, *micros};
}

std::optional<std::int64_t> parse_time(std::string_view text) {
  const bool negative = skip_prefix(text, "-");
  const std::int64_t hours = take_number(text);
  const std::int64_t minutes = skip_prefix(text, ":") ? take_number(text) : -1;
  const std::int64_t seconds = skip_prefix(text, ":") ? take_number(text) : -1;
  std::int64_t fraction = 0;
  if (skip_prefix(text, ".")) {
    if (text.size() > kFractionDigits) return std::nullopt;
    const std::size_t digits = text.size();
    fraction = take_number(text);
    for (std::size_t i = digits; i < kFractionDigits; ++i) fraction *= 10;
  }
  if (!text.empty() || std::min({hours, minutes, seconds, fraction}) < 0 ||
      std::max(minutes, seconds) > 59)
    return std::nullopt;
  const std::int64_t micros = ((hours * 60 + minutes) * 60 + seconds) * kMicrosPerSecond + fraction;
  return negative ? -micros : micros;
}

std::string_view Printer::date(std::int64_t days) {
  bool before_christ = false;
  char* end = put_date(text_.data(), days, before_christ);
  return {text_.data(), before_christ ? put_text(end, " BC") : end};
}

std::string_view Printer::time(std::int64_t micros) {
  return {text_.data(), put_time(text_.data(), micros)};
}

[[gnu::flatten]] std::string_view Printer::moment(Moment moment, bool zoned) {
  bool before_christ = false;
  char* end = put_date(text_.data(), moment.days, before_christ);
  *end++ = ' ';
  end = put_time(end, moment.micros);
  return {text_.data(), before_christ ? put_text(end, zoned ? "+00 BC" : " BC") : end};
}

}  // namespace millrace::calendar
