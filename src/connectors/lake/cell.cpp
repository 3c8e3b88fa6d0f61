#include "connectors/lake/cell.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "core/byte_reader.h"
#include "core/byte_writer.h"
#include "core/json.h"
#include "core/text.h"

namespace millrace::lake {
namespace {

using FieldKind = Field::Kind;

constexpr Uint128 kTopBit = Uint128{1} << 127U;
constexpr std::string_view kJsonHexPrefix = R"(\\x)";
constexpr std::string_view kJsonZone = "+00:00";

bool parse_decimal(std::string_view text, const Field& field, Int128& number) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  const std::size_t point = std::min(text.find('.'), text.size());
  std::string_view whole = text.substr(0, point);
  std::string_view fraction = text.substr(std::min(point + 1, text.size()));
  while (whole.starts_with('0')) whole.remove_prefix(1);
  while (fraction.ends_with('0')) fraction.remove_suffix(1);
  if (text.empty() || std::ssize(whole) > field.precision - field.scale ||
      std::ssize(fraction) > field.scale)
    return false;
  number = 0;
  for (const std::string_view digits : {whole, fraction}) {
    for (const char c : digits) {
      if (c < '0' || c > '9') return false;
      number = number * 10 + (c - '0');
    }
  }
  for (std::ptrdiff_t place = std::ssize(fraction); place < field.scale; ++place) number *= 10;
  if (negative) number = -number;
  return true;
}

void print_decimal(Int128 number, int scale, std::string& out) {
  out = fmt::format("{:0{}}",
                    number < 0 ? -static_cast<Uint128>(number) : static_cast<Uint128>(number),
                    scale + 1);
  if (scale > 0) out.insert(out.size() - scale, 1, '.');
  if (number < 0) out.insert(0, 1, '-');
}

Uint128 big_endian_number(std::string_view bytes, Uint128 start) {
  for (const char c : bytes) start = start << 8U | static_cast<unsigned char>(c);
  return start;
}

std::string big_endian_bytes(Uint128 number) {
  std::string bytes(sizeof(number), '\0');
  for (std::size_t i = bytes.size(); i-- > 0; number >>= 8U) bytes[i] = static_cast<char>(number);
  return bytes;
}

std::string little_endian_bytes(std::uint64_t number, std::size_t size) {
  std::string bytes;
  append_little_endian(bytes, number, size);
  return bytes;
}

bool parse_uuid(std::string_view text, Int128& number) {
  std::string hex(text);
  std::erase(hex, '-');
  std::string bytes;
  if (!append_from_hex(bytes, hex) || bytes.size() != sizeof(number)) return false;
  number = static_cast<Int128>(big_endian_number(bytes, 0) ^ kTopBit);
  return true;
}

// The largest and smallest are left out, since DuckDB takes them for infinities.
template <typename Integer>
bool keep_if_within(std::optional<Int128> given, Int128& number) {
  number = given.value_or(0);
  return given && number > -std::numeric_limits<Integer>::max() &&
         number < std::numeric_limits<Integer>::max();
}

bool parse_text(const Field& field, std::string_view text, Cell& cell) {
  switch (field.kind) {
    case FieldKind::kDecimal: return parse_decimal(text, field, cell.number);
    case FieldKind::kDate:
      return keep_if_within<std::int32_t>(calendar::parse_date(text), cell.number);
    case FieldKind::kTime:
      cell.number = calendar::parse_time(text).value_or(-1);
      return cell.number >= 0 && cell.number < calendar::kMicrosPerDay;
    case FieldKind::kTimestamp:
    case FieldKind::kTimestampTz: {
      const auto moment = calendar::parse_moment(text);
      return moment &&
             keep_if_within<std::int64_t>(
                 Int128{moment->days} * calendar::kMicrosPerDay + moment->micros, cell.number);
    }
    case FieldKind::kUuid: return parse_uuid(text, cell.number);
    case FieldKind::kString: cell.bytes = text; return true;
    default: return false;
  }
}

std::string moment_from_json(std::string_view json) {
  std::string text(json);
  std::ranges::replace(text, 'T', ' ');
  if (const std::size_t zone = text.find(kJsonZone); zone != std::string::npos)
    text.erase(zone, kJsonZone.size());
  return text;
}

// PostgreSQL puts NaN and the infinities in quotes, and DuckDB does not.
std::optional<Value> element_value(FieldKind kind, std::string_view text) {
  if (text == "null") return Value();
  if (text.size() > 1 && text.starts_with('"')) text = text.substr(1, text.size() - 2);
  if (kind == FieldKind::kBoolean && (text == "true" || text == "false"))
    return Value::integer(text == "true" ? 1 : 0);
  if (kind == FieldKind::kTimestamp || kind == FieldKind::kTimestampTz)
    return Value::text(moment_from_json(text));
  if (kind == FieldKind::kBinary) {
    std::string bytes;
    if (!text.starts_with(kJsonHexPrefix) ||
        !append_from_hex(bytes, text.substr(kJsonHexPrefix.size())))
      return std::nullopt;
    return Value::bytes(bytes);
  }
  if (kind == FieldKind::kUuid || kind == FieldKind::kDecimal || kind == FieldKind::kDate ||
      kind == FieldKind::kTime)
    return Value::text(text);
  if (kind == FieldKind::kFloat || kind == FieldKind::kDouble) {
    const std::string ended(text);
    char* end = nullptr;
    const double real = kind == FieldKind::kFloat ? std::strtof(ended.c_str(), &end)
                                                  : std::strtod(ended.c_str(), &end);
    return !text.empty() && *end == '\0' ? std::optional(Value::real(real)) : std::nullopt;
  }
  const auto number = parse_number<std::int64_t>(text);
  return number ? std::optional(Value::integer(*number)) : std::nullopt;
}

void append_sized(std::string& out, std::string_view bytes) {
  append_little_endian(out, bytes.size(), 4);
  out += bytes;
}

}  // namespace

bool to_cell(const Field& field, ValueView value, Cell& cell) {
  switch (value.kind()) {
    case ValueKind::kInteger:
      cell.number = value.as_integer();
      if (field.kind == FieldKind::kBoolean) return cell.number == 0 || cell.number == 1;
      return field.kind == FieldKind::kLong ||
             (field.kind == FieldKind::kInt && std::in_range<std::int32_t>(value.as_integer()));
    case ValueKind::kReal:
      cell.real = value.as_real();
      return field.kind == FieldKind::kDouble ||
             (field.kind == FieldKind::kFloat &&
              (std::isnan(cell.real) || static_cast<float>(cell.real) == cell.real));
    case ValueKind::kBytes: cell.bytes = value.as_string(); return field.kind == FieldKind::kBinary;
    case ValueKind::kText: return parse_text(field, value.as_string(), cell);
    default: return false;
  }
}

bool is_list_of_cells(const Field& field) {
  using enum Field::Kind;
  if (field.kind != kList || field.children.at(0).has_nanoseconds()) return false;
  const FieldKind kind = field.children[0].kind;
  return kind == kDecimal || kind == kDate || kind == kTime || kind == kTimestamp ||
         kind == kTimestampTz || kind == kBinary;
}

bool each_element(const Field& list, ValueView json, const std::function<bool(ValueView)>& take) {
  const FieldKind kind = list.children.at(0).kind;
  std::string_view text = json.as_string();
  if (!text.starts_with('[') || !text.ends_with(']')) return false;
  if (kind == FieldKind::kString) {
    if (text.starts_with("[[")) return false;
    const Json parsed = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    return parsed.is_array() && std::ranges::all_of(parsed, [&](const Json& element) {
             if (element.is_null()) return take({});
             return element.is_string() &&
                    take(ValueView::text(element.get_ref<const std::string&>()));
           });
  }
  text = text.substr(1, text.size() - 2);
  return text.empty() || std::ranges::all_of(split_unquoted(text, ','), [&](std::string_view part) {
           const std::optional<Value> value = element_value(kind, part);
           return value && take(value->view());
         });
}

bool append_identity(std::string& out, const Field& field, ValueView value) {
  out += value.is_null() ? '\0' : '\1';
  if (value.is_null()) return true;
  if (field.kind == FieldKind::kList) {
    const bool whole = each_element(field, value, [&](ValueView element) {
      return append_identity(out, field.children[0], element);
    });
    out += '\2';
    return whole;
  }
  Cell cell;
  if (!to_cell(field, value, cell)) return false;
  if (field.kind == FieldKind::kString || field.kind == FieldKind::kBinary) {
    append_sized(out, cell.bytes);
  } else if (value.kind() == ValueKind::kReal) {
    append_little_endian(
        out, std::isnan(cell.real) ? UINT64_MAX : std::bit_cast<std::uint64_t>(cell.real), 8);
  } else {
    const bool is_wide = field.kind == FieldKind::kDecimal || field.kind == FieldKind::kUuid;
    out += big_endian_bytes(cell.number).substr(is_wide ? 0 : 8);
  }
  return true;
}

ValueView CellPrinter::print(const Field& field, const Cell& cell) {
  const auto number = static_cast<std::int64_t>(cell.number);
  switch (field.kind) {
    case FieldKind::kBoolean:
    case FieldKind::kInt:
    case FieldKind::kLong: return ValueView::integer(number);
    case FieldKind::kFloat:
    case FieldKind::kDouble: return ValueView::real(cell.real);
    case FieldKind::kDecimal:
      print_decimal(cell.number, field.scale, text_);
      return ValueView::text(text_);
    case FieldKind::kDate: return ValueView::text(calendar_.date(number));
    case FieldKind::kTime:
      return ValueView::text(
          calendar_.time(std::clamp<std::int64_t>(number, 0, calendar::kMicrosPerDay)));
    case FieldKind::kTimestamp:
    case FieldKind::kTimestampTz:
      return ValueView::text(calendar_.moment(calendar::Moment::after(0, number),
                                              field.kind == FieldKind::kTimestampTz));
    case FieldKind::kUuid:
      text_.clear();
      append_uuid_text(text_, serialized(field, cell));
      return ValueView::text(text_);
    case FieldKind::kBinary: return ValueView::bytes(cell.bytes);
    default: return ValueView::text(cell.bytes);
  }
}

void CellPrinter::append_element(std::string& json, const Field& element, const Cell& cell) {
  if (element.kind == FieldKind::kBinary) {
    json += fmt::format(R"("{}{}")", kJsonHexPrefix, to_hex(cell.bytes));
  } else if (element.kind == FieldKind::kDecimal) {
    json += print(element, cell).as_string();
  } else if (element.kind == FieldKind::kDate || element.kind == FieldKind::kTime) {
    append_json_string(json, print(element, cell).as_string());
  } else {
    std::string text(print({.kind = FieldKind::kTimestamp}, cell).as_string());
    text.at(text.find(' ')) = 'T';
    if (element.kind == FieldKind::kTimestampTz)
      text.insert(std::min(text.find(' '), text.size()), kJsonZone);
    append_json_string(json, text);
  }
}

std::string serialized(const Field& field, const Cell& cell) {
  const auto number = static_cast<std::uint64_t>(cell.number);
  switch (field.kind) {
    case FieldKind::kBoolean: return little_endian_bytes(number, 1);
    case FieldKind::kInt:
    case FieldKind::kDate: return little_endian_bytes(number, 4);
    case FieldKind::kFloat:
      return little_endian_bytes(std::bit_cast<std::uint32_t>(static_cast<float>(cell.real)), 4);
    case FieldKind::kDouble: return little_endian_bytes(std::bit_cast<std::uint64_t>(cell.real), 8);
    case FieldKind::kUuid: return big_endian_bytes(static_cast<Uint128>(cell.number) ^ kTopBit);
    case FieldKind::kString:
    case FieldKind::kBinary: return std::string(cell.bytes);
    case FieldKind::kDecimal: break;
    default: return little_endian_bytes(number, 8);
  }
  std::string bytes = big_endian_bytes(cell.number);
  const char sign = cell.number < 0 ? '\xff' : '\0';
  while (bytes.size() > 1 && bytes[0] == sign && ((bytes[1] ^ sign) & 0x80) == 0) bytes.erase(0, 1);
  return bytes;
}

std::optional<Cell> deserialized(const Field& field, std::string_view bytes) {
  if (field.kind == FieldKind::kString || field.kind == FieldKind::kBinary)
    return Cell{.bytes = bytes};
  if (field.is_nested() || field.kind == FieldKind::kOther || bytes.empty() ||
      bytes.size() > sizeof(Int128))
    return std::nullopt;
  if (field.kind == FieldKind::kUuid)
    return Cell{static_cast<Int128>(big_endian_number(bytes, 0) ^ kTopBit)};
  if (field.kind == FieldKind::kDecimal) {
    return Cell{static_cast<Int128>(
        big_endian_number(bytes, (bytes.front() & 0x80) != 0 ? ~Uint128{0} : 0))};
  }
  if (field.kind == FieldKind::kBoolean) return Cell{bytes.front() != 0 ? 1 : 0};
  // A value from before a promotion is the shorter.
  if (bytes.size() != 4 && bytes.size() != 8) return std::nullopt;
  const bool is_short = bytes.size() == 4;
  const std::uint64_t bits = ByteReader(bytes).little_endian(bytes.size());
  if (field.kind != FieldKind::kFloat && field.kind != FieldKind::kDouble) {
    return Cell{is_short ? static_cast<std::int32_t>(bits) : static_cast<std::int64_t>(bits)};
  }
  return Cell{.real = is_short ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                               : std::bit_cast<double>(bits)};
}

}  // namespace millrace::lake
