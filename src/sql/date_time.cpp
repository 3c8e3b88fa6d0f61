#include "sql/date_time.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace millrace::sql {
namespace {

constexpr std::size_t kFractionDigits = 6;

// Removes `before` and then exactly `digits` digits from the front of `text`.
bool take_field(std::string_view& text, std::string_view before, std::size_t digits, int& field) {
  if (!text.starts_with(before) || text.size() < before.size() + digits) return false;
  const auto number = parse_number<unsigned>(text.substr(before.size(), digits));
  text.remove_prefix(before.size() + digits);
  field = static_cast<int>(number.value_or(0));
  return number.has_value();
}

bool take_clock(std::string_view text, DateTime& time) {
  const std::size_t hour_digits = text.find(':') == 3 ? 3 : 2;
  if (!take_field(text, "", hour_digits, time.hour) || !take_field(text, ":", 2, time.minute) ||
      !take_field(text, ":", 2, time.second)) {
    return false;
  }
  if (text.empty()) return true;
  const std::size_t digits = std::min(text.size() - 1, kFractionDigits);
  if (!take_field(text, ".", digits, time.microsecond)) return false;
  for (std::size_t i = digits; i < kFractionDigits; ++i) time.microsecond *= 10;
  return text.empty();
}

}  // namespace

std::optional<DateTime> DateTime::parse(std::string_view text) {
  DateTime time;
  if (!take_field(text, "", 4, time.year) || !take_field(text, "-", 2, time.month) ||
      !take_field(text, "-", 2, time.day)) {
    return std::nullopt;
  }
  if (text.empty()) return time;
  if ((text[0] == ' ' || text[0] == 'T') && take_clock(text.substr(1), time)) return time;
  return std::nullopt;
}

std::optional<DateTime> DateTime::parse_time(std::string_view text) {
  DateTime time;
  return take_clock(text, time) ? std::optional(time) : std::nullopt;
}

std::optional<std::chrono::sys_days> DateTime::calendar_day() const {
  const auto date = std::chrono::year(year) / month / day;
  return date.ok() ? std::optional(std::chrono::sys_days(date)) : std::nullopt;
}

int DateTime::day_of_week() const {
  const std::chrono::weekday weekday(calendar_day().value_or(std::chrono::sys_days()));
  return static_cast<int>(weekday.c_encoding());
}

int DateTime::day_of_year() const {
  const std::chrono::sys_days first(std::chrono::year(year) / 1 / 1);
  return static_cast<int>((calendar_day().value_or(first) - first).count()) + 1;
}

std::string DateTime::date_text() const {
  return fmt::format("{:04}-{:02}-{:02}", year, month, day);
}

std::string DateTime::time_text() const {
  std::string text = fmt::format("{:02}:{:02}:{:02}", hour, minute, second);
  if (microsecond == 0) return text;
  text += fmt::format(".{:06}", microsecond);
  return text.substr(0, text.find_last_not_of('0') + 1);
}

}  // namespace millrace::sql
