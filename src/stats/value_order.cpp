#include "stats/value_order.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>
#include <string_view>

#include "core/text.h"

namespace millrace::stats {
namespace {

constexpr double kSecondsPerDay = 86400;
constexpr std::size_t kDateLength = 10;

int rank_of(ValueView value) {
  if (!value.is_string()) return 0;
  return value.kind() == ValueKind::kText ? 1 : 2;
}

double number_of(ValueView value) {
  return value.kind() == ValueKind::kReal ? value.as_real()
                                          : static_cast<double>(value.as_integer());
}

template <typename T>
int sign_of_order(T a, T b) {
  return static_cast<int>(a > b) - static_cast<int>(a < b);
}

// Since 1970. A query may compare with a mere start, such as `2024-03`: what it lacks is the least.
std::optional<double> seconds_of(std::string_view text) {
  const auto field = [&](std::size_t at, int least) {
    return at < text.size() ? parse_number<int>(text.substr(at, 2)).value_or(least) : least;
  };
  const auto year = parse_number<int>(text.substr(0, 4));
  if (!year || text.size() < 4 || (text.size() > 4 && text[4] != '-')) return std::nullopt;
  const std::chrono::sys_days month(std::chrono::year(*year) / std::clamp(field(5, 1), 1, 12) / 1);
  const auto days = static_cast<double>(month.time_since_epoch().count() + field(8, 1) - 1);
  const double seconds = text.size() > 17 ? parse_number<double>(text.substr(17)).value_or(0) : 0;
  return days * kSecondsPerDay + field(11, 0) * 3600 + field(14, 0) * 60 + seconds;
}

bool is_time(ValueView value) {
  return value.as_string().size() >= kDateLength && seconds_of(value.as_string());
}

}  // namespace

int compare(ValueView a, ValueView b) {
  if (rank_of(a) != rank_of(b)) return sign_of_order(rank_of(a), rank_of(b));
  if (a.is_string()) return sign_of_order(a.as_string().compare(b.as_string()), 0);
  if (a.kind() == ValueKind::kInteger && b.kind() == ValueKind::kInteger) {
    return sign_of_order(a.as_integer(), b.as_integer());
  }
  return sign_of_order(number_of(a), number_of(b));
}

Scale::Scale(ValueView min, ValueView max) : min_(min), max_(max) {
  const std::string_view low = min.as_string();
  const std::string_view high = max.as_string();
  if (!min.is_string()) {
    step_ = min.kind() == ValueKind::kInteger && max.kind() == ValueKind::kInteger ? 1 : 0;
  } else if (is_time(min) && is_time(max)) {
    unit_ = Unit::kTime;
    step_ = low.size() == kDateLength && high.size() == kDateLength ? kSecondsPerDay : 0;
  } else {
    unit_ = Unit::kBytes;
    prefix_ = static_cast<std::size_t>(std::ranges::mismatch(low, high).in1 - low.begin());
  }
}

double Scale::below(ValueView value, bool or_at) const {
  if (compare(value, min_) < (or_at ? 0 : 1)) return 0;
  if (compare(value, max_) > (or_at ? -1 : 0)) return 1;
  const double way = place(value) - place(min_) + (or_at ? step_ : 0);
  const double share = way / (place(max_) - place(min_) + step_);
  const bool measurable = rank_of(min_) == rank_of(max_) && std::isfinite(share);
  return measurable ? std::clamp(share, 0.0, 1.0) : 0.5;
}

double Scale::place(ValueView value) const {
  if (unit_ == Unit::kNumber) return number_of(value);
  const std::string_view text = value.as_string();
  if (unit_ == Unit::kTime) return seconds_of(text).value_or(NAN);
  double place = 0;
  double weight = 1;
  for (const char byte : text.substr(std::min(prefix_, text.size()), 6)) {
    weight /= 256;
    place += static_cast<unsigned char>(byte) * weight;
  }
  return place;
}

}  // namespace millrace::stats
