#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/value.h"

namespace millrace::sql {

// An exact decimal number of any length, or one of PostgreSQL's three special values.
class Decimal {
 public:
  Decimal() = default;  // zero
  // A real counts as the shortest decimal that identifies it, which is the one that was stored.
  static std::optional<Decimal> from(ValueView value);
  static std::optional<Decimal> parse(std::string_view text);

  void add(Decimal other);
  // -1, 0 or 1. NaN equals itself and is above everything else.
  int compare(Decimal other) const;
  // With no exponent, and at least `min_scale` digits after the point.
  std::string to_string(int min_scale = 0) const;

 private:
  // In ascending order.
  enum class Form : std::uint8_t { kMinusInfinity, kFinite, kInfinity, kNotANumber };

  static std::optional<Decimal> parse_finite(std::string_view text);
  // Pads both to the same scale and length, with a leading zero that can take a carry.
  static void align(Decimal& a, Decimal& b);
  void normalize();

  Form form_ = Form::kFinite;
  bool negative_ = false;
  std::string digits_;  // with no leading zero, so empty for zero
  std::size_t scale_ = 0;
};

}  // namespace millrace::sql
