#include <array>
#include <chrono>
#include <optional>

#include "core/error.h"
#include "core/time.h"
#include "sql/date_time.h"
#include "sql/functions.h"

namespace millrace::sql {
namespace {

constexpr std::size_t kMaxFormatBytes = 256;
constexpr auto kDayNames = std::to_array<std::string_view>(
    {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"});
constexpr auto kMonthNames =
    std::to_array<std::string_view>({"January", "February", "March", "April", "May", "June", "July",
                                     "August", "September", "October", "November", "December"});
// The fields of date_format() that a zero date lacks.
constexpr std::string_view kCalendarFields = "MbWawj";
constexpr double kLastUnixSecond = 253402300799;  // the end of the year 9999

std::optional<std::chrono::sys_days> calendar_day(const std::optional<DateTime>& time) {
  return time ? time->calendar_day() : std::nullopt;
}

// These three are for dates that the calendar has. Sunday is 0, and the first of January 1.
int day_of_week(const DateTime& time) {
  const std::chrono::weekday day(time.calendar_day().value_or(std::chrono::sys_days()));
  return static_cast<int>(day.c_encoding());
}

int day_of_year(const DateTime& time) {
  const std::chrono::sys_days first(std::chrono::year(time.year) / 1 / 1);
  return static_cast<int>((time.calendar_day().value_or(first) - first).count()) + 1;
}

// A week belongs to the year of its Thursday.
int iso_week(const DateTime& time) {
  const std::chrono::sys_days day = time.calendar_day().value_or(std::chrono::sys_days());
  const auto thursday =
      day - (std::chrono::weekday(day) - std::chrono::Monday) + std::chrono::days(3);
  const std::chrono::sys_days first(std::chrono::year_month_day(thursday).year() / 1 / 1);
  return static_cast<int>((thursday - first) / std::chrono::weeks(1)) + 1;
}

Value unix_timestamp(Arguments arguments) {
  const auto time = DateTime::parse(arguments[0].as_string());
  const auto day = calendar_day(time);
  if (!time || !day) return {};
  const auto instant = *day + std::chrono::hours(time->hour) + std::chrono::minutes(time->minute) +
                       std::chrono::seconds(time->second);
  return Value::integer(instant.time_since_epoch().count());
}

Value from_unixtime(Arguments arguments) {
  const ValueView value = arguments[0];
  if (value.is_null() || value.is_string()) return {};
  const double seconds =
      value.kind() == ValueKind::kReal ? value.as_real() : static_cast<double>(value.as_integer());
  if (seconds < 0 || seconds > kLastUnixSecond) return {};
  return Value::text(format_utc(static_cast<UnixMillis>(seconds) * 1000));
}

Value datediff(Arguments arguments) {
  const auto later = calendar_day(DateTime::parse(arguments[0].as_string()));
  const auto earlier = calendar_day(DateTime::parse(arguments[1].as_string()));
  return later && earlier ? Value::integer((*later - *earlier).count()) : Value();
}

std::string formatted_field(const DateTime& time, char letter) {
  switch (letter) {
    case 'Y': return fmt::format("{:04}", time.year);
    case 'y': return fmt::format("{:02}", time.year % 100);
    case 'm': return fmt::format("{:02}", time.month);
    case 'c': return std::to_string(time.month);
    case 'M': return std::string(kMonthNames.at(time.month - 1));
    case 'b': return std::string(kMonthNames.at(time.month - 1).substr(0, 3));
    case 'W': return std::string(kDayNames.at(day_of_week(time)));
    case 'a': return std::string(kDayNames.at(day_of_week(time)).substr(0, 3));
    case 'w': return std::to_string(day_of_week(time));
    case 'j': return fmt::format("{:03}", day_of_year(time));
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

void define_named_field(sqlite::Connection& connection, const char* name, std::string_view format) {
  define_function(connection, name, 1, [=](Arguments arguments) {
    return date_format(std::array{arguments[0], ValueView::text(format)});
  });
}

void define_field(sqlite::Connection& connection, const char* name, int DateTime::*field,
                  bool of_clock) {
  define_function(connection, name, 1, [=](Arguments arguments) {
    auto time = DateTime::parse(arguments[0].as_string());
    if (!time && of_clock) time = DateTime::parse_time(arguments[0].as_string());
    return time ? Value::integer(*time.*field) : Value();
  });
}

void define_calendar_field(sqlite::Connection& connection, const char* name,
                           int (*field)(const DateTime&)) {
  define_function(connection, name, 1, [=](Arguments arguments) {
    const auto time = DateTime::parse(arguments[0].as_string());
    return time && time->calendar_day() ? Value::integer(field(*time)) : Value();
  });
}

// These give one instant for the whole statement.
void define_clock_functions(sqlite::Connection& connection) {
  const auto constant = [&](const char* name, const Value& value) {
    define_function(connection, name, 0, [value](Arguments) { return value; });
  };
  const std::int64_t seconds =
      std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
  const std::string now = format_utc(seconds * 1000);
  const std::size_t space = now.find(' ');
  constant("now", Value::text(now));
  constant("sysdate", Value::text(now));
  constant("utc_timestamp", Value::text(now));
  constant("curdate", Value::text(now.substr(0, space)));
  constant("curtime", Value::text(now.substr(space + 1)));
  constant("unix_timestamp", Value::integer(seconds));
}

}  // namespace

void define_date_functions(sqlite::Connection& connection) {
  define_clock_functions(connection);
  define_field(connection, "year", &DateTime::year, /*of_clock=*/false);
  define_field(connection, "month", &DateTime::month, /*of_clock=*/false);
  define_field(connection, "day", &DateTime::day, /*of_clock=*/false);
  define_field(connection, "hour", &DateTime::hour, /*of_clock=*/true);
  define_field(connection, "minute", &DateTime::minute, /*of_clock=*/true);
  define_field(connection, "second", &DateTime::second, /*of_clock=*/true);
  define_field(connection, "microsecond", &DateTime::microsecond, /*of_clock=*/true);
  define_field(connection, "dayofmonth", &DateTime::day, /*of_clock=*/false);
  define_calendar_field(connection, "quarter", [](const DateTime& t) { return (t.month + 2) / 3; });
  define_calendar_field(connection, "dayofyear", day_of_year);
  define_calendar_field(connection, "dayofweek",
                        [](const DateTime& t) { return day_of_week(t) + 1; });
  define_calendar_field(connection, "weekday",
                        [](const DateTime& t) { return (day_of_week(t) + 6) % 7; });
  define_calendar_field(connection, "weekofyear", iso_week);
  define_named_field(connection, "dayname", "%W");
  define_named_field(connection, "monthname", "%M");
  define_date_arithmetic(connection);
  define_function(connection, "unix_timestamp", 1, unix_timestamp);
  define_function(connection, "from_unixtime", 1, from_unixtime);
  define_function(connection, "from_unixtime", 2, [](Arguments arguments) {
    return date_format(std::array{from_unixtime(arguments).view(), arguments[1]});
  });
  define_function(connection, "datediff", 2, datediff);
  define_function(connection, "date_format", 2, date_format);
}

}  // namespace millrace::sql
