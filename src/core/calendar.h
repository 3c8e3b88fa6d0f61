#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

// Between the text in which dates and times travel and counts of days and microseconds. The
// calendar is the Gregorian, carried back, and a year before 1 is followed by " BC".
namespace millrace::calendar {

inline constexpr std::int64_t kMicrosPerSecond = 1'000'000;
inline constexpr std::int64_t kMicrosPerDay = 86'400 * kMicrosPerSecond;

// In two parts, since no one epoch lets 64 bits hold every source's timestamps.
struct Moment {
  std::int64_t days = 0;  // since 1970-01-01
  std::int64_t micros = 0;

  // So many microseconds after the start of the day `epoch`.
  static Moment after(std::int64_t epoch, std::int64_t micros) {
    const std::int64_t rest = micros % kMicrosPerDay;
    return {epoch + micros / kMicrosPerDay - (rest < 0 ? 1 : 0),
            rest < 0 ? rest + kMicrosPerDay : rest};
  }
};

// Each gives nothing for any other text, such as a zero date or an infinity.
std::optional<std::int64_t> parse_date(std::string_view text);
std::optional<Moment> parse_moment(std::string_view text);
// Of a time that may be negative or longer than a day.
std::optional<std::int64_t> parse_time(std::string_view text);

// Each text lasts until the next call.
class Printer {
 public:
  std::string_view date(std::int64_t days);
  // From 0 to 24 hours.
  std::string_view time(std::int64_t micros);
  // As PostgreSQL has it, a zoned moment shows its zone before " BC", and no other does.
  std::string_view moment(Moment moment, bool zoned);

 private:
  std::array<char, 64> text_{};
};

}  // namespace millrace::calendar
