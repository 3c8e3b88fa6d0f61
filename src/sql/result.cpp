#include "sql/result.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "sql/decimal.h"

namespace millrace::sql {
namespace {

std::string real_text(double number, TypeKind kind) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  if (kind == TypeKind::kFloat && std::abs(number) <= std::numeric_limits<float>::max()) {
    const auto narrow = static_cast<float>(number);
    if (narrow == number) return fmt::format("{}", narrow);
  }
  return fmt::format("{}", number);
}

}  // namespace

std::string_view value_text(ValueView value, const ColumnType& type, std::string& buffer) {
  if (type.kind == TypeKind::kDecimal) {
    if (const auto decimal = Decimal::from(value)) return buffer = decimal->to_string(type.scale);
  }
  if (value.is_string()) return value.as_string();
  if (value.kind() == ValueKind::kReal) return buffer = real_text(value.as_real(), type.kind);
  return buffer = std::to_string(value.as_integer());
}

}  // namespace millrace::sql
