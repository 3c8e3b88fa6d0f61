#include "sql/date_formats.h"

#include <array>

#include "core/error.h"
#include "core/text.h"
#include "sql/date_time.h"
#include "sql/result.h"

namespace millrace::sql {
namespace {

constexpr std::size_t kMaxFormatBytes = 256;
constexpr auto kDayNames = std::to_array<std::string_view>(
    {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"});
constexpr auto kMonthNames =
    std::to_array<std::string_view>({"January", "February", "March", "April", "May", "June", "July",
                                     "August", "September", "October", "November", "December"});
constexpr auto kHalvesOfDay = std::to_array<std::string_view>({"AM", "PM"});
// The fields of date_format() that a zero date lacks.
constexpr std::string_view kCalendarFields = "MbWawj";

std::string formatted_field(const DateTime& time, char letter) {
  switch (letter) {
    case 'Y': return fmt::format("{:04}", time.year);
    case 'y': return fmt::format("{:02}", time.year % 100);
    case 'm': return fmt::format("{:02}", time.month);
    case 'c': return std::to_string(time.month);
    case 'M': return std::string(kMonthNames.at(time.month - 1));
    case 'b': return std::string(kMonthNames.at(time.month - 1).substr(0, 3));
    case 'W': return std::string(kDayNames.at(time.day_of_week()));
    case 'a': return std::string(kDayNames.at(time.day_of_week()).substr(0, 3));
    case 'w': return std::to_string(time.day_of_week());
    case 'j': return fmt::format("{:03}", time.day_of_year());
    case 'd': return fmt::format("{:02}", time.day);
    case 'e': return std::to_string(time.day);
    case 'H': return fmt::format("{:02}", time.hour);
    case 'k': return std::to_string(time.hour);
    case 'h':
    case 'I': return fmt::format("{:02}", (time.hour + 11) % 12 + 1);
    case 'l': return std::to_string((time.hour + 11) % 12 + 1);
    case 'p': return time.hour < 12 ? "AM" : "PM";
    case 'i': return fmt::format("{:02}", time.minute);
    case 'S':
    case 's': return fmt::format("{:02}", time.second);
    case 'f': return fmt::format("{:06}", time.microsecond);
    case 'T': return fmt::format("{:02}:{:02}:{:02}", time.hour, time.minute, time.second);
    case '%': return "%";
    default:
      throw Error(
          Reason::kInvalid,
          "date_format() knows only %Y %y %m %c %M %b %d %e %j %W %a %w %H %k %h %I %l %p %i "
          "%s %S %f %T");
  }
}

// Takes the fields of a format off the front of a text.
class TimeReader {
 public:
  explicit TimeReader(std::string_view text) : text_(text) {}

  bool take(std::string_view format) {
    for (std::size_t i = 0; i < format.size(); ++i) {
      if (format[i] == ' ') continue;
      text_ = trim(text_);
      const bool is_field = format[i] == '%' && i + 1 < format.size();
      if (!(is_field ? take_field(format[++i]) : skip_prefix(text_, format.substr(i, 1))))
        return false;
    }
    return true;
  }

  // NULL if text is left over, or the calendar or the clock has no such time.
  Value finish() {
    if (half_of_day_ && !has_short_hour_) return {};
    if (has_short_hour_) time_.hour = time_.hour % 12 + 12 * (half_of_day_.value_or(1) - 1);
    if (!trim(text_).empty() || ((has_date_ || !has_clock_) && !time_.calendar_day())) return {};
    if (!has_date_) return Value::text(time_.time_text());
    return Value::text(time_.date_text() + (has_clock_ ? ' ' + time_.time_text() : ""));
  }

 private:
  bool take_field(char letter) {
    has_date_ = has_date_ || std::string_view("YymcMbde").find(letter) != std::string_view::npos;
    has_clock_ = has_clock_ || std::string_view("HkhIlisSf").find(letter) != std::string_view::npos;
    switch (letter) {
      case 'Y': return take_year(4);
      case 'y': return take_year(2);
      case 'm':
      case 'c': return take_number(2, 12, time_.month) != 0;
      case 'M':
      case 'b':
        return take_name(kMonthNames, std::string_view::npos, time_.month) ||
               take_name(kMonthNames, 3, time_.month);
      case 'd':
      case 'e': return take_number(2, 31, time_.day) != 0;
      case 'H':
      case 'k': return take_number(2, 23, time_.hour) != 0;
      case 'h':
      case 'I':
      case 'l':
        has_short_hour_ = true;
        return take_number(2, 12, time_.hour) != 0 && time_.hour != 0;
      case 'p': return take_name(kHalvesOfDay, 2, half_of_day_.emplace());
      case 'i': return take_number(2, 59, time_.minute) != 0;
      case 'S':
      case 's': return take_number(2, 59, time_.second) != 0;
      case 'f': return take_fraction();
      case 'T': return take("%H:%i:%s");
      case '%': return skip_prefix(text_, "%");
      default:
        throw Error(Reason::kInvalid,
                    "str_to_date() knows only %Y %y %m %c %M %b %d %e %H %k %h %I %l %p %i %s %S "
                    "%f %T");
    }
  }

  // Gives the number of digits; 0 if there are none, or the number is too large.
  std::size_t take_number(std::size_t digits_max, int largest, int& number) {
    std::size_t digits = 0;
    while (digits < std::min(digits_max, text_.size()) && is_digit(text_[digits])) ++digits;
    number = parse_number<int>(text_.substr(0, digits)).value_or(0);
    text_.remove_prefix(digits);
    return number <= largest ? digits : 0;
  }

  // Of two digits, it is from 1970 to 2069.
  bool take_year(std::size_t digits_max) {
    const std::size_t digits = take_number(digits_max, 9999, time_.year);
    if (digits <= 2) time_.year += time_.year < 70 ? 2000 : 1900;
    return digits != 0;
  }

  bool take_fraction() {
    const std::size_t digits = take_number(6, 999'999, time_.microsecond);
    for (std::size_t i = digits; i < 6; ++i) time_.microsecond *= 10;
    return digits != 0;
  }

  // The first name is number 1.
  bool take_name(std::span<const std::string_view> names, std::size_t length, int& number) {
    for (number = 1; number <= std::ssize(names); ++number) {
      const std::string_view name = names[number - 1].substr(0, length);
      if (!equals_ignoring_case(text_.substr(0, name.size()), name)) continue;
      text_.remove_prefix(name.size());
      return true;
    }
    return false;
  }

  std::string_view text_;
  DateTime time_;
  bool has_date_ = false;
  bool has_clock_ = false;
  bool has_short_hour_ = false;  // from 1 to 12
  std::optional<int> half_of_day_;
};

}  // namespace

Value date_format(Arguments arguments) {
  const auto time = DateTime::parse(arguments[0].as_string());
  const std::string_view format = arguments[1].as_string();
  if (!time || arguments[1].is_null()) return {};
  if (format.size() > kMaxFormatBytes) {
    throw Error(Reason::kLimit, "date_format() takes a format of up to {} bytes", kMaxFormatBytes);
  }
  std::string text;
  for (std::size_t i = 0; i < format.size(); ++i) {
    const bool is_field = format[i] == '%' && i + 1 < format.size();
    const bool needs_calendar =
        is_field && kCalendarFields.find(format[i + 1]) != std::string_view::npos;
    if (needs_calendar && !time->calendar_day()) return {};
    text += is_field ? formatted_field(*time, format[++i]) : std::string(1, format[i]);
  }
  return Value::text(text);
}

Value str_to_date(Arguments arguments) {
  if (arguments[0].is_null()) return {};
  std::string buffer;
  TimeReader reader(value_text(arguments[0], {}, buffer));
  return reader.take(arguments[1].as_string()) ? reader.finish() : Value();
}

}  // namespace millrace::sql
