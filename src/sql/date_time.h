#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace millrace::sql {

// A date, a time of day or both, with no zone.
struct DateTime {
  int year = 0;
  int month = 0;
  int day = 0;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int microsecond = 0;

  // "2024-03-09", or that with a time after a space or a T. Fields are not checked against the
  // calendar, since MySQL has zero dates.
  static std::optional<DateTime> parse(std::string_view text);
  // "21:00:00" or "21:00:00.5". The hour may have three digits, as in MySQL's TIME.
  static std::optional<DateTime> parse_time(std::string_view text);

  // Nothing if the calendar has no such date.
  std::optional<std::chrono::sys_days> calendar_day() const;
  // These two are for dates that it has. Sunday is 0, and the first of January 1.
  int day_of_week() const;
  int day_of_year() const;

  // Each in the stored form, which has no trailing zero in the fraction.
  std::string date_text() const;
  std::string time_text() const;
};

}  // namespace millrace::sql
