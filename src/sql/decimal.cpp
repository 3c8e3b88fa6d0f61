#include "sql/decimal.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "core/text.h"

namespace millrace::sql {
namespace {

// Enough for any double. It keeps a short text from spelling a huge number.
constexpr int kMaxExponent = 1000;

// Removes a leading sign; true if it was a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

}  // namespace

std::optional<Decimal> Decimal::from(ValueView value) {
  switch (value.kind()) {
    case ValueKind::kInteger: return parse(std::to_string(value.as_integer()));
    case ValueKind::kReal: return parse(fmt::format("{}", value.as_real()));
    case ValueKind::kText: return parse(value.as_string());
    default: return std::nullopt;
  }
}

std::optional<Decimal> Decimal::parse(std::string_view text) {
  text = trim(text);
  const bool negative = take_sign(text);
  std::optional<Decimal> number = Decimal();
  if (equals_ignoring_case(text, "nan")) {
    number->form_ = Form::kNotANumber;
  } else if (equals_ignoring_case(text, "inf") || equals_ignoring_case(text, "infinity")) {
    number->form_ = negative ? Form::kMinusInfinity : Form::kInfinity;
  } else {
    number = parse_finite(text);
    if (number) number->negative_ = negative && !number->digits_.empty();
  }
  return number;
}

std::optional<Decimal> Decimal::parse_finite(std::string_view text) {
  std::ptrdiff_t scale = 0;
  if (const std::size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    std::string_view digits = text.substr(mark + 1);
    const bool negative = take_sign(digits);
    const auto exponent = parse_number<std::uint16_t>(digits);
    if (!exponent || *exponent > kMaxExponent) return std::nullopt;
    scale = negative ? *exponent : -*exponent;
    text = text.substr(0, mark);
  }
  Decimal number;
  number.digits_ = text;
  if (const std::size_t point = text.find('.'); point != std::string_view::npos) {
    number.digits_.erase(point, 1);
    scale += std::ssize(text.substr(point + 1));
  }
  if (number.digits_.empty() ||
      number.digits_.find_first_not_of("0123456789") != std::string::npos) {
    return std::nullopt;
  }
  if (scale < 0) number.digits_.append(-scale, '0');
  number.scale_ = std::max<std::ptrdiff_t>(scale, 0);
  number.normalize();
  return number;
}

void Decimal::normalize() {
  digits_.erase(0, digits_.find_first_not_of('0'));
  if (digits_.empty()) negative_ = false;
}

void Decimal::align(Decimal& a, Decimal& b) {
  const std::size_t scale = std::max(a.scale_, b.scale_);
  for (Decimal* number : {&a, &b}) {
    number->digits_.append(scale - std::exchange(number->scale_, scale), '0');
  }
  const std::size_t length = std::max(a.digits_.size(), b.digits_.size()) + 1;
  for (Decimal* number : {&a, &b}) number->digits_.insert(0, length - number->digits_.size(), '0');
}

void Decimal::add(Decimal other) {
  if (other.form_ != Form::kFinite) {
    form_ = form_ == Form::kFinite || form_ == other.form_ ? other.form_ : Form::kNotANumber;
  }
  if (form_ != Form::kFinite) return;
  align(*this, other);
  if (digits_ < other.digits_) std::swap(*this, other);
  const int sign = negative_ == other.negative_ ? 1 : -1;
  int carry = 0;
  for (std::size_t i = digits_.size(); i-- > 0;) {
    const int sum = (digits_[i] - '0') + sign * (other.digits_[i] - '0') + carry;
    carry = sum < 0 ? -1 : sum / 10;
    digits_[i] = static_cast<char>('0' + sum - carry * 10);
  }
  normalize();
}

int Decimal::compare(Decimal other) const {
  if (form_ != other.form_) return form_ < other.form_ ? -1 : 1;
  if (form_ != Form::kFinite) return 0;
  other.negative_ = !other.negative_;
  other.add(*this);
  if (other.digits_.empty()) return 0;
  return other.negative_ ? -1 : 1;
}

std::string Decimal::to_string(int min_scale) const {
  if (form_ == Form::kNotANumber) return "NaN";
  if (form_ != Form::kFinite) return form_ == Form::kInfinity ? "Infinity" : "-Infinity";
  const std::size_t scale = std::max<std::size_t>(scale_, std::clamp(min_scale, 0, kMaxExponent));
  std::string text = digits_;
  if (text.size() <= scale_) text.insert(0, scale_ + 1 - text.size(), '0');
  text.append(scale - scale_, '0');
  if (scale > 0) text.insert(text.size() - scale, 1, '.');
  return negative_ ? '-' + text : text;
}

}  // namespace millrace::sql
