#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <optional>

#include "core/error.h"
#include "core/text.h"
#include "sql/date_time.h"
#include "sql/functions.h"
#include "sql/result.h"

namespace millrace::sql {
namespace {

using Microseconds = std::chrono::microseconds;
using Moment = std::chrono::sys_time<Microseconds>;

constexpr int kLastYear = 9999;

// It has either months or a fixed length.
struct TimeUnit {
  std::string_view name;
  Microseconds length;
  int months = 0;

  bool is_whole_days() const { return length % std::chrono::days(1) == Microseconds(0); }
};

constexpr auto kTimeUnits = std::to_array<TimeUnit>({{"microsecond", Microseconds(1)},
                                                     {"second", std::chrono::seconds(1)},
                                                     {"minute", std::chrono::minutes(1)},
                                                     {"hour", std::chrono::hours(1)},
                                                     {"day", std::chrono::days(1)},
                                                     {"week", std::chrono::weeks(1)},
                                                     {"month", {}, 1},
                                                     {"quarter", {}, 3},
                                                     {"year", {}, 12}});

const TimeUnit& unit_named(ValueView name) {
  const auto* unit = std::ranges::find(kTimeUnits, to_lower(name.as_string()), &TimeUnit::name);
  if (unit != kTimeUnits.end()) return *unit;
  throw Error(Reason::kInvalid, "a unit of time must be one of {}.",
              join_each(kTimeUnits, ", ", [](const TimeUnit& each) { return each.name; }));
}

std::optional<Moment> moment_of(ValueView value) {
  const auto time = DateTime::parse(value.as_string());
  const auto day = time ? time->calendar_day() : std::nullopt;
  if (!time || !day) return std::nullopt;
  return *day + std::chrono::hours(time->hour) + std::chrono::minutes(time->minute) +
         std::chrono::seconds(time->second) + Microseconds(time->microsecond);
}

// A moment as its date, and the time since that day began.
struct PlaceInCalendar {
  explicit PlaceInCalendar(Moment moment)
      : date(std::chrono::floor<std::chrono::days>(moment)),
        clock(moment - std::chrono::sys_days(date)) {}

  std::chrono::year_month month() const { return date.year() / date.month(); }

  std::chrono::year_month_day date;
  Microseconds clock;
};

// A day that the new month lacks becomes its last.
Moment plus_months(Moment moment, std::int64_t count) {
  const PlaceInCalendar place(moment);
  const std::chrono::year_month month = place.month() + std::chrono::months(count);
  const auto day = std::min(place.date.day(), (month / std::chrono::last).day());
  return std::chrono::sys_days(month / day) + place.clock;
}

Value moment_text(Moment moment, bool with_clock) {
  const PlaceInCalendar place(moment);
  const std::chrono::hh_mm_ss clock(place.clock);
  const DateTime time{static_cast<int>(place.date.year()),
                      static_cast<int>(static_cast<unsigned>(place.date.month())),
                      static_cast<int>(static_cast<unsigned>(place.date.day())),
                      static_cast<int>(clock.hours().count()),
                      static_cast<int>(clock.minutes().count()),
                      static_cast<int>(clock.seconds().count()),
                      static_cast<int>(clock.subseconds().count())};
  if (time.year < 0 || time.year > kLastYear) return {};
  return Value::text(with_clock ? time.date_text() + ' ' + time.time_text() : time.date_text());
}

Value shifted(ValueView time, ValueView amount, const TimeUnit& unit, int sign) {
  const auto start = moment_of(time);
  std::string buffer;
  const auto given = parse_number<double>(amount.is_null() ? "" : value_text(amount, {}, buffer));
  if (!start || !given) return {};
  // As in MySQL, only seconds may have a fraction.
  const double count = sign * (unit.name == "second" ? *given : std::round(*given));
  const std::chrono::duration<double, std::micro> length =
      count * (unit.length + std::chrono::months(unit.months));
  if (!std::isfinite(count) || std::chrono::abs(length) > std::chrono::years(kLastYear + 1))
    return {};
  Moment end = *start + std::chrono::round<Microseconds>(length);
  if (unit.months != 0) end = plus_months(*start, std::llround(count) * unit.months);
  const bool has_clock = time.as_string().find(':') != std::string_view::npos;
  return moment_text(end, has_clock || !unit.is_whole_days());
}

// Counts only the units that are complete.
Value timestampdiff(Arguments arguments) {
  const TimeUnit& unit = unit_named(arguments[0]);
  const auto from = moment_of(arguments[1]);
  const auto to = moment_of(arguments[2]);
  if (!from || !to) return {};
  if (unit.months == 0) return Value::integer((*to - *from) / unit.length);
  const PlaceInCalendar first(std::min(*from, *to));
  const PlaceInCalendar last(std::max(*from, *to));
  const bool falls_short =
      std::pair(last.date.day(), last.clock) < std::pair(first.date.day(), first.clock);
  const std::int64_t months = (last.month() - first.month()).count() - (falls_short ? 1 : 0);
  return Value::integer((*from < *to ? months : -months) / unit.months);
}

Value last_day(Arguments arguments) {
  const auto moment = moment_of(arguments[0]);
  if (!moment) return {};
  const std::chrono::sys_days last(PlaceInCalendar(*moment).month() / std::chrono::last);
  return moment_text(last, /*with_clock=*/false);
}

}  // namespace

void define_date_arithmetic(sqlite::Connection& connection) {
  define_function(connection, "date_add", 3, [](Arguments arguments) {
    return shifted(arguments[0], arguments[1], unit_named(arguments[2]), 1);
  });
  define_function(connection, "date_sub", 3, [](Arguments arguments) {
    return shifted(arguments[0], arguments[1], unit_named(arguments[2]), -1);
  });
  define_function(connection, "timestampadd", 3, [](Arguments arguments) {
    return shifted(arguments[2], arguments[1], unit_named(arguments[0]), 1);
  });
  define_function(connection, "timestampdiff", 3, timestampdiff);
  define_function(connection, "last_day", 1, last_day);
}

}  // namespace millrace::sql
