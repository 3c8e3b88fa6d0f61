#include "connectors/mysql/constants.h"

#include <algorithm>
#include <chrono>

#include "connectors/mysql/values/charset.h"
#include "connectors/mysql/values/encoding.h"
#include "connectors/mysql/values/logged_type.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";
constexpr std::int64_t kYearTypeMin = 1901;

bool starts_with_digit(const Token& token) {
  return token.kind == Token::Kind::kWord && token.text.find_first_of(kDecimalDigits) == 0;
}

// The tokens split a number at its point and at its exponent's sign.
std::string take_digits(Tokens& in) {
  std::string text;
  if (starts_with_digit(in.peek())) text = in.take().text;
  if (in.accept(".")) text += starts_with_digit(in.peek()) ? '.' + in.take().text : "";
  if (to_lower(text).ends_with('e') && (in.peek().is("-") || in.peek().is("+"))) {
    text += in.take().text;
    text += in.take().text;
  }
  return text;
}

// In `form`, a 0 stands for any digit.
bool has_form(std::string_view text, std::string_view form) {
  return std::ranges::equal(text, form, [](char c, char wanted) {
    return wanted == '0' ? c >= '0' && c <= '9' : c == wanted;
  });
}

std::optional<Value> decimal_value(std::string_view text, std::size_t scale) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  std::string whole(text.substr(0, text.find('.')));
  std::string fraction(text.substr(std::min(whole.size() + 1, text.size())));
  whole.erase(0, whole.find_first_not_of('0'));
  fraction.erase(fraction.find_last_not_of('0') + 1);
  const std::string digits = whole + fraction;
  if (text.empty() || fraction.size() > scale ||
      digits.find_first_not_of(kDecimalDigits) != std::string::npos) {
    return std::nullopt;
  }
  fraction.resize(scale, '0');
  return Value::text(fmt::format("{}{}{}{}", negative && !digits.empty() ? "-" : "",
                                 whole.empty() ? "0" : whole, scale > 0 ? "." : "", fraction));
}

std::optional<Value> whole_value(const Constant& constant, const Encoding& encoding) {
  // To a BIT, a string is its bytes; a YEAR reads small numbers as recent years.
  if (encoding.form == Form::kBits && constant.kind == Constant::Kind::kString) return std::nullopt;
  if (encoding.is_wide_integer()) return decimal_value(constant.text, 0);
  const auto number = parse_number<std::int64_t>(constant.text);
  if (!number || (encoding.form == Form::kYear && *number < kYearTypeMin)) return std::nullopt;
  return Value::integer(*number);
}

std::optional<Value> real_value(std::string_view text, const Column& column) {
  const auto number = parse_number<double>(text);
  const bool rounds = column.source_type.find('(') != std::string::npos;
  if (!number || (*number == 0 ? text.starts_with('-') : rounds)) return std::nullopt;
  return Value::real(column.type.kind == TypeKind::kFloat ? static_cast<float>(*number) : *number);
}

std::optional<Value> temporal_value(const std::string& text, TypeKind kind) {
  // A TIMESTAMP's default is in the session's time zone.
  if (kind == TypeKind::kTimestampTz) return std::nullopt;
  if (kind != TypeKind::kTime) return moment_value(text, kind);
  return has_form(text, "00:00:00") ? std::optional(Value::text(text)) : std::nullopt;
}

std::optional<Value> string_value(std::string text, const Encoding& encoding) {
  const bool fixed = encoding.logged.type == field::kString;
  if (encoding.form == Form::kBytes) {
    if (!survives_in("ascii", text)) return std::nullopt;
    if (fixed) text.resize(fixed_string_width(encoding.logged.metadata));
    return Value::bytes(text);
  }
  if (fixed) text.erase(text.find_last_not_of(' ') + 1);
  // Spaces that do not fit are cut without an error.
  const bool may_be_cut =
      encoding.logged.type == field::kVarchar && text.ends_with(' ') &&
      text.size() * max_character_bytes(encoding.charset) > encoding.logged.metadata;
  if (may_be_cut || !survives_in(encoding.charset, text)) return std::nullopt;
  return Value::text(text);
}

bool is_set_type(const Encoding& encoding) {
  return first_of(encoding.logged.metadata) == field::kSet;
}

std::optional<Value> labels_value(const std::string& text, const Encoding& encoding) {
  const std::vector<std::string>& labels = encoding.labels;
  if (!is_set_type(encoding)) {
    return std::ranges::count(labels, text) != 0 ? std::optional(Value::text(text)) : std::nullopt;
  }
  std::vector<std::string> members;
  std::ranges::copy_if(labels, std::back_inserter(members), [&](const std::string& label) {
    return (',' + text + ',').find(',' + label + ',') != std::string::npos;
  });
  std::string sorted = join(members, ",");
  return sorted.size() == text.size() ? std::optional(Value::text(sorted)) : std::nullopt;
}

// For a column that is NOT NULL and has no default.
std::optional<Value> implicit_value(const Column& column, const Encoding& encoding) {
  switch (column.type.kind) {
    case TypeKind::kInteger: return Value::integer(0);
    case TypeKind::kDecimal: return decimal_value("0", column.type.scale);
    case TypeKind::kFloat:
    case TypeKind::kDouble: return Value::real(0);
    case TypeKind::kDate: return Value::text("0000-00-00");
    case TypeKind::kTime: return Value::text("00:00:00");
    case TypeKind::kTimestamp: return Value::text("0000-00-00 00:00:00");
    default: break;
  }
  if (encoding.form == Form::kTextLabels) {
    return Value::text(is_set_type(encoding) ? "" : encoding.labels.front());
  }
  const bool is_string = encoding.form == Form::kText || encoding.form == Form::kBytes;
  if (!is_string || encoding.logged.type == field::kGeometry) return std::nullopt;
  return string_value("", encoding);
}

}  // namespace

Constant take_constant(Tokens& in) {
  using Kind = Constant::Kind;
  if (in.accept("NULL")) return {Kind::kNull};
  if (in.accept("TRUE")) return {Kind::kNumber, "1"};
  if (in.accept("FALSE")) return {Kind::kNumber, "0"};
  // On MariaDB, a b with no string after it is a column.
  if (Tokens ahead = in; ahead.accept("b") && ahead.peek().kind == Token::Kind::kString) {
    in.take();
    constexpr std::size_t kBitsMax = 64;
    const std::string bits = in.take().text;
    if (bits.size() > kBitsMax) return {Kind::kComputed};
    std::uint64_t number = 0;
    for (const char bit : bits) number = number * 2 + (bit == '1' ? 1 : 0);
    return {Kind::kNumber, std::to_string(number)};
  }
  in.accept_any({"_utf8mb4", "_utf8mb3", "_utf8"});
  if (in.peek().kind == Token::Kind::kString) {
    Constant constant{Kind::kString};
    while (in.peek().kind == Token::Kind::kString) constant.text += in.take().text;
    return constant;
  }
  in.accept("+");
  const std::string sign = in.accept("-") ? "-" : "";
  const std::string digits = take_digits(in);
  return {digits.empty() ? Kind::kComputed : Kind::kNumber, sign + digits};
}

std::optional<Value> moment_value(std::string_view text, TypeKind kind) {
  constexpr std::string_view kDateForm = "0000-00-00";
  const bool has_time = kind == TypeKind::kTimestamp || kind == TypeKind::kTimestampTz;
  const bool is_date = has_form(text, kDateForm);
  const bool fits = has_time ? is_date || has_form(text, "0000-00-00 00:00:00")
                             : is_date && kind == TypeKind::kDate;
  if (!fits) return std::nullopt;
  const auto part = [&](std::size_t at, std::size_t size) {
    return parse_number<int>(text.substr(at, size)).value_or(0);
  };
  if (part(0, 4) == 0 || !(std::chrono::year(part(0, 4)) / part(5, 2) / part(8, 2)).ok()) {
    return std::nullopt;
  }
  return Value::text(fmt::format("{}{}", text, is_date && has_time ? " 00:00:00" : ""));
}

std::optional<Value> value_of_default(const Constant& constant, const Column& column) {
  using Kind = Constant::Kind;
  const Encoding encoding = Encoding::parse(column.encoding);
  if (constant.kind == Kind::kComputed) return std::nullopt;
  if (constant.kind == Kind::kNone || constant.kind == Kind::kNull) {
    return column.nullable ? Value() : implicit_value(column, encoding);
  }
  switch (encoding.form) {
    case Form::kSigned:
    case Form::kUnsigned:
    case Form::kBits:
    case Form::kYear: return whole_value(constant, encoding);
    case Form::kDecimal: return decimal_value(constant.text, column.type.scale);
    case Form::kReal:
    case Form::kRealWithoutNegativeZero: return real_value(constant.text, column);
    default: break;
  }
  if (constant.kind != Kind::kString) return std::nullopt;
  switch (encoding.form) {
    case Form::kTemporal: return temporal_value(constant.text, column.type.kind);
    case Form::kText:
    case Form::kBytes: return string_value(constant.text, encoding);
    case Form::kTextLabels: return labels_value(constant.text, encoding);
    default: return std::nullopt;
  }
}

bool survives_in(std::string_view charset, std::string_view text) {
  constexpr unsigned kFirstOfFourBytes = 0xf0;
  constexpr unsigned kFirstBeyondAscii = 0x80;
  const unsigned limit = charset.starts_with("utf8") ? kFirstOfFourBytes : kFirstBeyondAscii;
  return charset != "swe7" && is_utf8(text) &&
         std::ranges::all_of(text, [&](unsigned char c) { return c < limit; });
}

}  // namespace millrace::mysql_source
