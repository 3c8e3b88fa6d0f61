#include "core/value.h"

#include <fmt/core.h>

#include <cmath>

#include "core/text.h"

namespace millrace {

std::uint64_t ValueView::hash() const {
  if (is_string()) return std::hash<std::string_view>()(as_string());
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const std::uint64_t mixed = static_cast<std::uint64_t>(word_) * kGoldenRatio;
  return mixed ^ (mixed >> 32U);
}

std::string to_display(ValueView value) {
  switch (value.kind()) {
    case ValueKind::kInteger: return std::to_string(value.as_integer());
    case ValueKind::kReal:
      if (std::isnan(value.as_real())) return "NaN";
      if (std::isinf(value.as_real())) return value.as_real() > 0 ? "Infinity" : "-Infinity";
      return fmt::format("{}", value.as_real());
    case ValueKind::kText: return std::string(value.as_string());
    case ValueKind::kBytes: return "0x" + to_hex(value.as_string());
    case ValueKind::kNull:
    case ValueKind::kAbsent: break;
  }
  return "NULL";
}

}  // namespace millrace
