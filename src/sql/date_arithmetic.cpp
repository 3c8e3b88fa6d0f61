#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <optional>

#include "core/calendar.h"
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

Microseconds clock_of(const DateTime& time) {
  return std::chrono::hours(time.hour) + std::chrono::minutes(time.minute) +
         std::chrono::seconds(time.second) + Microseconds(time.microsecond);
}

// The sign of `length` is dropped.
DateTime at_clock(DateTime time, Microseconds length) {
  const std::chrono::hh_mm_ss clock(length);
  time.hour = static_cast<int>(clock.hours().count());
  time.minute = static_cast<int>(clock.minutes().count());
  time.second = static_cast<int>(clock.seconds().count());
  time.microsecond = static_cast<int>(clock.subseconds().count());
  return time;
}

std::optional<Moment> moment_of(ValueView value) {
  const auto time = DateTime::parse(value.as_string());
  const auto day = time ? time->calendar_day() : std::nullopt;
  if (!time || !day) return std::nullopt;
  return *day + clock_of(*time);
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
  const DateTime time = at_clock({static_cast<int>(place.date.year()),
                                  static_cast<int>(static_cast<unsigned>(place.date.month())),
                                  static_cast<int>(static_cast<unsigned>(place.date.day()))},
                                 place.clock);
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

// Of two moments, or of two times of day.
Value timediff(Arguments arguments) {
  std::optional<Microseconds> span;
  if (const auto a = moment_of(arguments[0]), b = moment_of(arguments[1]); a && b) span = *a - *b;
  const auto from = calendar::parse_time(arguments[1].as_string());
  if (const auto to = calendar::parse_time(arguments[0].as_string()); from && to)
    span = Microseconds(*to - *from);
  if (!span) return {};
  return Value::text((*span < Microseconds(0) ? "-" : "") + at_clock({}, *span).time_text());
}

// Of "UTC" or "+05:30". There is no table of other zones.
std::optional<Microseconds> zone_offset(std::string_view zone) {
  if (equals_ignoring_case(zone, "UTC") || equals_ignoring_case(zone, "SYSTEM"))
    return Microseconds(0);
  const bool is_west = skip_prefix(zone, "-");
  if (!is_west && !skip_prefix(zone, "+")) return std::nullopt;
  const auto time = DateTime::parse_time(fmt::format("{:0>5}:00", zone));
  if (!time || time->minute > 59 || clock_of(*time) > std::chrono::hours(14)) return std::nullopt;
  return is_west ? -clock_of(*time) : clock_of(*time);
}

Value convert_tz(Arguments arguments) {
  const auto moment = moment_of(arguments[0]);
  const auto from = zone_offset(arguments[1].as_string());
  const auto to = zone_offset(arguments[2].as_string());
  return moment && from && to ? moment_text(*moment - *from + *to, /*with_clock=*/true) : Value();
}

Value last_day(Arguments arguments) {
  const auto moment = moment_of(arguments[0]);
  if (!moment) return {};
  const std::chrono::sys_days last(PlaceInCalendar(*moment).month() / std::chrono::last);
  return moment_text(last, /*with_clock=*/false);
}

}  // namespace

void define_date_arithmetic(sqlite::Connection& connection) {
  const auto define_shift = [&](const char* name, const char* synonym, int sign) {
    const auto shift = [sign](Arguments arguments) {
      const ValueView unit = arguments.size() > 2 ? arguments[2] : ValueView::text("day");
      return shifted(arguments[0], arguments[1], unit_named(unit), sign);
    };
    define_function(connection, name, 3, shift);
    for (const int arity : {2, 3}) define_function(connection, synonym, arity, shift);
  };
  define_shift("date_add", "adddate", 1);
  define_shift("date_sub", "subdate", -1);
  define_function(connection, "timestampadd", 3, [](Arguments arguments) {
    return shifted(arguments[2], arguments[1], unit_named(arguments[0]), 1);
  });
  define_function(connection, "timestampdiff", 3, timestampdiff);
  define_function(connection, "timediff", 2, timediff);
  define_function(connection, "convert_tz", 3, convert_tz);
  define_function(connection, "last_day", 1, last_day);
}

}  // namespace millrace::sql
