#include <array>
#include <chrono>
#include <optional>

#include "core/error.h"
#include "core/text.h"
#include "core/time.h"
#include "sql/date_formats.h"
#include "sql/date_time.h"
#include "sql/functions.h"
#include "sql/result.h"

namespace millrace::sql {
namespace {

constexpr double kLastUnixSecond = 253402300799;  // the end of the year 9999

std::optional<std::chrono::sys_days> calendar_day(const std::optional<DateTime>& time) {
  return time ? time->calendar_day() : std::nullopt;
}

// The bits of MySQL's modes of week().
constexpr unsigned kFromMonday = 1;
constexpr unsigned kHasNoWeekZero = 2;
constexpr unsigned kOtherFirstWeek = 4;

struct Week {
  int year = 0;
  int number = 0;
};

// Weeks from Monday are numbered from the first with four days in the year, and weeks from Sunday
// from the first whole one, unless the mode has it the other way round.
Week week_of(const DateTime& time, unsigned mode) {
  const bool from_monday = (mode & kFromMonday) != 0;
  const auto start_of = [&](int year) {
    const int in_first_week = from_monday != ((mode & kOtherFirstWeek) != 0) ? 4 : 7;
    const std::chrono::sys_days day(std::chrono::year(year) / 1 / in_first_week);
    return day -
           (std::chrono::weekday(day) - (from_monday ? std::chrono::Monday : std::chrono::Sunday));
  };
  const std::chrono::sys_days day = time.calendar_day().value_or(std::chrono::sys_days());
  int year = time.year;
  if ((mode & kHasNoWeekZero) != 0) {
    ++year;
    while (day < start_of(year)) --year;
  }
  const auto weeks = std::chrono::floor<std::chrono::weeks>(day - start_of(year));
  return {year, static_cast<int>(weeks.count()) + 1};
}

void define_week_function(sqlite::Connection& connection, const char* name,
                          int (*number)(const DateTime&, unsigned mode)) {
  for (const int arity : {1, 2}) {
    define_function(connection, name, arity, [=](Arguments arguments) {
      const auto time = DateTime::parse(arguments[0].as_string());
      std::string buffer;
      const bool has_mode = arity == 2 && !arguments[1].is_null();
      const auto mode =
          parse_number<unsigned>(has_mode ? value_text(arguments[1], {}, buffer) : "0");
      if (!mode || *mode > 7)
        throw Error(Reason::kInvalid, "the mode of {}() must be a number from 0 to 7.", name);
      if (!time || !time->calendar_day()) return Value();
      return Value::integer(number(*time, *mode));
    });
  }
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
  define_calendar_field(connection, "dayofyear", [](const DateTime& t) { return t.day_of_year(); });
  define_calendar_field(connection, "dayofweek",
                        [](const DateTime& t) { return t.day_of_week() + 1; });
  define_calendar_field(connection, "weekday",
                        [](const DateTime& t) { return (t.day_of_week() + 6) % 7; });
  define_calendar_field(connection, "weekofyear", [](const DateTime& t) {
    return week_of(t, kFromMonday | kHasNoWeekZero).number;
  });
  define_week_function(connection, "week",
                       [](const DateTime& t, unsigned mode) { return week_of(t, mode).number; });
  define_week_function(connection, "yearweek", [](const DateTime& t, unsigned mode) {
    const Week week = week_of(t, mode | kHasNoWeekZero);
    return week.year * 100 + week.number;
  });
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
  define_function(connection, "str_to_date", 2, str_to_date);
}

}  // namespace millrace::sql
