#include "connectors/remote/conditions.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include "core/text.h"

namespace millrace::remote {
namespace {

using Kind = Comparand::Kind;
using Test = Filter::Test;

constexpr int kExactDigits = std::numeric_limits<double>::digits10;
// Between these, a double's plain digits fit every server's decimals, and no integer is rounded.
constexpr double kTinyNumber = 1e-9;
constexpr double kHugeNumber = 1e15;
// A little short of the integers that are too long to store as numbers.
constexpr std::int64_t kHugeInteger = 9'000'000'000'000'000'000;
// Servers limit a statement's size.
constexpr std::size_t kConditionBytesMax = std::size_t{256} << 10U;

std::string_view sign_of(Test test) {
  switch (test) {
    case Test::kNotEqual: return "<>";
    case Test::kLess: return "<";
    case Test::kAtMost: return "<=";
    case Test::kGreater: return ">";
    case Test::kAtLeast: return ">=";
    default: return "=";
  }
}

bool is_upper_bound(Test test) { return test == Test::kLess || test == Test::kAtMost; }

// In `form`, 9 stands for a digit and f for a lower-case hex digit.
bool starts_with_form(std::string_view text, std::string_view form) {
  return std::ranges::equal(text.substr(0, form.size()), form, [](char c, char wanted) {
    if (wanted != '9' && wanted != 'f') return c == wanted;
    return (c >= '0' && c <= '9') || (wanted == 'f' && c >= 'a' && c <= 'f');
  });
}

std::optional<double> moderate_number(ValueView value) {
  if (value.is_string()) return std::nullopt;
  const double number =
      value.kind() == ValueKind::kReal ? value.as_real() : static_cast<double>(value.as_integer());
  const double size = std::abs(number);
  if (size == 0) return 0.0;
  return size >= kTinyNumber && size < kHugeNumber ? std::optional(number) : std::nullopt;
}

// The shortest digits that give the double back. A decimal is stored as a double only if it is
// those digits, so comparing with them is comparing with the double.
std::string exact_number(ValueView value) {
  if (value.kind() == ValueKind::kInteger) {
    const std::int64_t number = value.as_integer();
    return number > -kHugeInteger && number < kHugeInteger ? std::to_string(number) : "";
  }
  const auto number = moderate_number(value);
  if (!number) return {};
  std::array<char, 64> digits{};
  return {digits.data(),
          std::to_chars(digits.begin(), digits.end(), *number, std::chars_format::fixed).ptr};
}

// The day or the second that a text begins with.
struct Period {
  std::string start;
  std::string end;  // the start of the next
};

std::optional<Period> period_of(std::string_view text, const Comparand& column) {
  namespace chrono = std::chrono;
  constexpr std::string_view kDay = "9999-99-99";
  constexpr std::string_view kSecond = "9999-99-99 99:99:99";
  if (!starts_with_form(text, kDay)) return std::nullopt;
  const auto part = [&](std::size_t at, std::size_t size = 2) {
    return parse_number<int>(text.substr(at, size)).value_or(0);
  };
  const chrono::year_month_day date = chrono::year(part(0, 4)) / part(5) / part(8);
  if (!date.ok() || part(0, 4) < column.first_year || part(0, 4) > column.last_year) {
    return std::nullopt;
  }
  const bool has_time = column.kind == Kind::kTimestamp && starts_with_form(text, kSecond) &&
                        part(11) < 24 && part(14) < 60 && part(17) < 60;
  chrono::milliseconds end = chrono::sys_days(date).time_since_epoch();
  end += has_time
             ? chrono::hours(part(11)) + chrono::minutes(part(14)) + chrono::seconds(part(17) + 1)
             : chrono::days(1);
  const std::size_t size = (has_time ? kSecond : kDay).size();
  return Period{std::string(text.substr(0, size)), format_utc(end.count()).substr(0, size)};
}

class ConditionWriter {
 public:
  ConditionWriter(const Filter& filter, const Comparand& column, const Literals& literals)
      : filter_(filter), test_(filter.test), column_(column), literals_(literals) {}

  std::string write() const {
    if (test_ == Test::kNull) return column_.name + " IS NULL";
    if (test_ == Test::kNotNull) return column_.name + " IS NOT NULL";
    switch (column_.kind) {
      case Kind::kExact: return compare(column_.ordered, exact_number);
      case Kind::kLongInteger: return long_integer();
      case Kind::kLongDecimal: return any([&](ValueView value) { return long_decimal(value); });
      case Kind::kReal: return compare(column_.ordered, [&](ValueView v) { return real(v); });
      case Kind::kText: return text();
      case Kind::kUuid: return uuid();
      case Kind::kBytes: return compare(column_.ordered, [&](ValueView v) { return bytes(v); });
      case Kind::kDate:
      case Kind::kTimestamp: return any([&](ValueView value) { return moment(value); });
      case Kind::kOpaque: break;
    }
    return {};
  }

 private:
  // Empty if it is for any one value.
  template <typename Write>
  std::string each(std::string_view separator, Write write_one) const {
    std::vector<std::string> parts;
    for (const Value& value : filter_.values) {
      if (parts.emplace_back(write_one(value.view())).empty()) return {};
    }
    return join(parts, separator);
  }

  template <typename Write>
  std::string any(Write condition) const {
    const std::string either = each(" OR ", condition);
    return either.find(" OR ") == std::string::npos ? either : '(' + either + ')';
  }

  template <typename Write>
  std::string compare(const std::string& left, Write literal) const {
    const std::string right = each(", ", literal);
    if (left.empty() || right.empty()) return {};
    if (filter_.values.size() > 1) return fmt::format("{} IN ({})", left, right);
    return fmt::format("{} {} {}", left, sign_of(test_), right);
  }

  // Text sorts after every number, so a value that is stored as text passes any lower bound.
  std::string long_integer() const {
    std::string exact = compare(column_.ordered, exact_number);
    if (exact.empty() || (test_ != Test::kGreater && test_ != Test::kAtLeast)) return exact;
    return fmt::format("({} OR {} < {})", exact, column_.ordered, -kHugeInteger);
  }

  // The margin takes in the longer decimals that round to the value.
  std::string long_decimal(ValueView value) const {
    constexpr double kRelativeMargin = 1e-14;
    const auto number = moderate_number(value);
    if (!number || test_ == Test::kNotEqual) return {};
    const double margin = std::max(kTinyNumber, std::abs(*number) * kRelativeMargin);
    const std::string& name = column_.ordered;
    const std::string from = fmt::format("{} >= {:.10f}", name, *number - margin);
    std::string to = fmt::format("{} <= {:.10f}", name, *number + margin);
    if (test_ == Test::kAmong) return from + " AND " + to;
    if (is_upper_bound(test_)) return to;
    return fmt::format("{0} OR {1} < {2} OR length(concat({1})) > {3}", from, name, -kHugeInteger,
                       kExactDigits);
  }

  std::string real(ValueView value) const {
    if (value.kind() == ValueKind::kReal) {
      return std::isnormal(value.as_real()) || value.as_real() == 0
                 ? literals_.real(value.as_real())
                 : "";
    }
    const auto number = moderate_number(value);
    return number ? literals_.real(*number) : "";
  }

  std::string bytes(ValueView value) const {
    return value.kind() == ValueKind::kBytes ? literals_.bytes(value.as_string()) : "";
  }

  std::string compare_text(const std::string& left, bool needs_ascii) const {
    return compare(left, [&](ValueView value) {
      const std::string_view text = value.as_string();
      const bool fits =
          value.kind() == ValueKind::kText && is_sendable(text) && (!needs_ascii || is_ascii(text));
      return fits ? literals_.text(text) : "";
    });
  }

  std::string text() const {
    if (test_ == Test::kAmong) {
      std::string quick = compare_text(column_.indexed, column_.indexed_needs_ascii);
      if (!quick.empty()) return quick;
    }
    return compare_text(column_.ordered, column_.ordered_needs_ascii);
  }

  // The server would refuse any other text.
  std::string uuid() const {
    constexpr std::string_view kForm = "ffffffff-ffff-ffff-ffff-ffffffffffff";
    if (test_ != Test::kAmong) return {};
    return compare(column_.ordered, [&](ValueView value) {
      const std::string_view text = value.as_string();
      return text.size() == kForm.size() && starts_with_form(text, kForm) ? literals_.text(text)
                                                                          : "";
    });
  }

  // The value is any text, and need not be a whole or a valid time. So the server is asked for the
  // period that it begins with.
  std::string moment(ValueView value) const {
    const std::string_view text = value.as_string();
    if (value.kind() != ValueKind::kText || test_ == Test::kNotEqual) return {};
    const std::optional<Period> period = period_of(text, column_);
    if (!period) return {};
    const auto bound = [&](std::string_view sign, std::string_view limit) {
      return fmt::format("{} {} {}", column_.ordered, sign, literals_.text(limit));
    };
    const std::string from = bound(">=", period->start);
    const bool stops_short = test_ == Test::kLess && text == period->start;
    const std::string to = bound("<", stops_short ? period->start : period->end);
    if (test_ == Test::kAmong) return text.ends_with("BC") ? "" : from + " AND " + to;
    if (!column_.has_odd_years) return is_upper_bound(test_) ? to : from;
    return is_upper_bound(test_) ? to + " OR " + bound(">=", "10000-01-01")
                                 : from + " OR " + bound("<", "0001-01-01");
  }

  const Filter& filter_;
  Test test_;
  const Comparand& column_;
  const Literals& literals_;
};

}  // namespace

Kind decimal_kind(const ColumnType& type) {
  if (type.precision == 0 || type.scale < 0 || type.scale > type.precision) {
    return Kind::kLongDecimal;
  }
  if (type.precision <= kExactDigits) return Kind::kExact;
  return type.scale == 0 ? Kind::kLongInteger : Kind::kLongDecimal;
}

bool is_sendable(std::string_view text) {
  return is_utf8(text) && text.find('\0') == std::string_view::npos;
}

std::string condition_for(const Filter& filter, const Comparand& column, const Literals& literals) {
  std::string condition = ConditionWriter(filter, column, literals).write();
  if (condition.size() > kConditionBytesMax) condition.clear();
  return condition;
}

}  // namespace millrace::remote
