#include <chrono>
#include <optional>

#include "core/error.h"
#include "core/time.h"
#include "sql/date_time.h"
#include "sql/functions.h"

namespace millrace::sql {
namespace {

constexpr std::size_t kMaxFormatBytes = 256;
constexpr double kLastUnixSecond = 253402300799;  // the end of the year 9999

std::optional<std::chrono::sys_days> calendar_day(const std::optional<DateTime>& time) {
  if (!time) return std::nullopt;
  const auto date = std::chrono::year(time->year) / time->month / time->day;
  return date.ok() ? std::optional(std::chrono::sys_days(date)) : std::nullopt;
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
    case 'd': return fmt::format("{:02}", time.day);
    case 'e': return std::to_string(time.day);
    case 'H': return fmt::format("{:02}", time.hour);
    case 'k': return std::to_string(time.hour);
    case 'i': return fmt::format("{:02}", time.minute);
    case 'S':
    case 's': return fmt::format("{:02}", time.second);
    case 'f': return fmt::format("{:06}", time.microsecond);
    case 'T': return fmt::format("{:02}:{:02}:{:02}", time.hour, time.minute, time.second);
    case '%': return "%";
    default:
      throw Error(Reason::kInvalid, "date_format() knows only %Y %y %m %c %d %e %H %k %i %s %f %T");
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
    text += is_field ? formatted_field(*time, format[++i]) : std::string(1, format[i]);
  }
  return Value::text(text);
}

void define_field(sqlite::Connection& connection, const char* name, int DateTime::*field,
                  bool of_clock) {
  define_function(connection, name, 1, [=](Arguments arguments) {
    auto time = DateTime::parse(arguments[0].as_string());
    if (!time && of_clock) time = DateTime::parse_time(arguments[0].as_string());
    return time ? Value::integer(*time.*field) : Value();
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
  define_function(connection, "unix_timestamp", 1, unix_timestamp);
  define_function(connection, "from_unixtime", 1, from_unixtime);
  define_function(connection, "datediff", 2, datediff);
  define_function(connection, "date_format", 2, date_format);
}

}  // namespace millrace::sql
