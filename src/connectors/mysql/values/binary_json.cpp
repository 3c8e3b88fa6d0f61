#include "connectors/mysql/values/binary_json.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "connectors/mysql/values/decimal.h"
#include "connectors/mysql/values/logged_type.h"
#include "connectors/mysql/values/temporal.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

enum JsonType : std::uint8_t {
  kSmallObject,
  kLargeObject,
  kSmallArray,
  kLargeArray,
  kJsonLiteral,
  kJsonInt16,
  kJsonUint16,
  kJsonInt32,
  kJsonUint32,
  kJsonInt64,
  kJsonUint64,
  kJsonDouble,
  kJsonString,
  kJsonOpaque = 15,
};

constexpr std::array<std::string_view, 3> kJsonLiterals{"null", "true", "false"};
constexpr std::size_t kKeyLengthBytes = 2;
// No stored byte prints as more; only entries that share their bytes could.
constexpr std::size_t kMaxTextPerByte = 16;
// The server prints a double without an exponent up to this many places from the point.
constexpr int kMaxPlainPlaces = 15;
constexpr std::size_t kBase64LineBytes = 57;

// A length in groups of seven bits, and so many bytes.
std::string_view take_json_bytes(ByteReader& reader) {
  std::uint64_t size = 0;
  for (unsigned shift = 0; shift < 35; shift += 7) {
    const std::uint64_t byte = reader.byte();
    size |= (byte & 0x7fU) << shift;
    if (byte < 0x80) return reader.take(size);
  }
  malformed_value("JSON");
}

void append_json_double(std::string& out, double number) {
  if (!std::isfinite(number)) malformed_value("JSON");
  if (std::signbit(number)) out += '-';
  std::array<char, 48> buffer{};
  const auto print = [&](std::chars_format format) {
    const auto printed = std::to_chars(buffer.begin(), buffer.end(), std::fabs(number), format);
    return std::string_view(buffer.data(), printed.ptr);
  };
  const std::string_view scientific = print(std::chars_format::scientific);
  const std::size_t mark = scientific.find('e');
  const std::size_t sign_size = scientific[mark + 1] == '+' ? 1 : 0;
  const int exponent = parse_number<int>(scientific.substr(mark + 1 + sign_size)).value();
  const bool has_fraction = static_cast<int>(mark) - 2 > exponent;
  if (exponent < -kMaxPlainPlaces || (exponent >= kMaxPlainPlaces && !has_fraction)) {
    out += scientific.substr(0, mark + 1);
    out += std::to_string(exponent);
    return;
  }
  const std::string_view plain = print(std::chars_format::fixed);
  out += plain;
  if (plain.find('.') == std::string_view::npos) out += ".0";
}

// In lines, with the breaks escaped for a JSON string.
void append_base64_lines(std::string& out, std::string_view bytes) {
  constexpr std::string_view kAlphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    if (at > 0 && at % kBase64LineBytes == 0) out += "\\n";
    const std::string_view group = bytes.substr(at, 3);
    const std::uint64_t bits = ByteReader(group).big_endian(group.size()) << 8 * (3 - group.size());
    for (std::size_t place = 0; place < 4; ++place) {
      out += place <= group.size() ? kAlphabet[bits >> (18 - 6 * place) & 0x3fU] : '=';
    }
  }
}

// A value of an SQL type that JSON lacks.
void append_json_opaque(std::string& out, ByteReader& reader) {
  const std::uint8_t type = reader.byte();
  ByteReader data(take_json_bytes(reader));
  if (type == field::kDecimal) {
    const unsigned precision = data.byte();
    const unsigned scale = data.byte();
    DecimalBuffer buffer;
    out += print_decimal(data.rest(), precision, scale, buffer);
    return;
  }
  out += '"';
  if (type == field::kDate || type == field::kOldTime || type == field::kOldDatetime ||
      type == field::kOldTimestamp) {
    TemporalBuffer buffer;
    out += print_packed_temporal(type, static_cast<std::int64_t>(data.little_endian(8)), buffer);
  } else {
    out += fmt::format("base64:type{}:", type);
    append_base64_lines(out, data.rest());
  }
  out += '"';
}

template <typename Integer>
void append_json_integer(std::string& out, ByteReader& reader) {
  std::array<char, 24> buffer{};
  const auto number = static_cast<Integer>(reader.little_endian(sizeof(Integer)));
  out.append(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), number).ptr);
}

void append_json_scalar(std::string& out, JsonValue value) {
  ByteReader reader(value.bytes);
  switch (value.type) {
    case kJsonLiteral: {
      const std::uint8_t literal = reader.byte();
      if (literal >= kJsonLiterals.size()) malformed_value("JSON");
      out += kJsonLiterals[literal];
      return;
    }
    case kJsonInt16: return append_json_integer<std::int16_t>(out, reader);
    case kJsonUint16: return append_json_integer<std::uint16_t>(out, reader);
    case kJsonInt32: return append_json_integer<std::int32_t>(out, reader);
    case kJsonUint32: return append_json_integer<std::uint32_t>(out, reader);
    case kJsonInt64: return append_json_integer<std::int64_t>(out, reader);
    case kJsonUint64: return append_json_integer<std::uint64_t>(out, reader);
    case kJsonDouble:
      return append_json_double(out, std::bit_cast<double>(reader.little_endian(8)));
    case kJsonString: return append_json_string(out, take_json_bytes(reader));
    case kJsonOpaque: return append_json_opaque(out, reader);
    default: malformed_value("JSON");
  }
}

void append_nested_json(std::string& out, JsonValue value, int depth, std::size_t size_limit) {
  if (depth > kMaxJsonDepth || out.size() > size_limit) malformed_value("JSON");
  const bool object = value.is_object();
  if (!object && !value.is_array()) return append_json_scalar(out, value);
  const JsonContainer container(value);
  out += object ? '{' : '[';
  for (std::size_t index = 0; index < container.size(); ++index) {
    if (index > 0) out += ", ";
    if (object) {
      append_json_string(out, container.key(index));
      out += ": ";
    }
    append_nested_json(out, container.value(index), depth + 1, size_limit);
  }
  out += object ? '}' : ']';
}

}  // namespace

JsonValue JsonValue::of_document(std::string_view document) {
  if (document.empty()) return {kJsonLiteral, {"\0", 1}};
  return {static_cast<std::uint8_t>(document.front()), document.substr(1)};
}

bool JsonValue::is_object() const { return type == kSmallObject || type == kLargeObject; }
bool JsonValue::is_array() const { return type == kSmallArray || type == kLargeArray; }

// The layout: a count, a size in bytes, an object's key entries, value entries, keys and values.
JsonContainer::JsonContainer(JsonValue value)
    : offset_bytes_(value.type == kLargeObject || value.type == kLargeArray ? 4 : 2) {
  ByteReader header(value.bytes);
  size_ = header.little_endian(offset_bytes_);
  bytes_ = ByteReader(value.bytes).take(header.little_endian(offset_bytes_));
  value_entries_ = 2 * offset_bytes_;
  if (value.is_object()) value_entries_ += size_ * (offset_bytes_ + kKeyLengthBytes);
  if (value_entries_ + size_ * (1 + offset_bytes_) > bytes_.size()) malformed_value("JSON");
}

std::string_view JsonContainer::from(std::size_t offset) const {
  if (offset > bytes_.size()) malformed_value("JSON");
  return bytes_.substr(offset);
}

std::string_view JsonContainer::key(std::size_t index) const {
  ByteReader entry(from(2 * offset_bytes_ + index * (offset_bytes_ + kKeyLengthBytes)));
  ByteReader key(from(entry.little_endian(offset_bytes_)));
  return key.take(entry.little_endian(kKeyLengthBytes));
}

JsonValue JsonContainer::value(std::size_t index) const {
  ByteReader entry(from(value_entries_ + index * (1 + offset_bytes_)));
  const std::uint8_t type = entry.byte();
  // What fits in the place of an offset is stored there.
  const JsonType last_inlined = offset_bytes_ == 4 ? kJsonUint32 : kJsonUint16;
  if (type >= kJsonLiteral && type <= last_inlined) return {type, entry.take(offset_bytes_)};
  return {type, from(entry.little_endian(offset_bytes_))};
}

void append_json(std::string& out, JsonValue value) {
  append_nested_json(out, value, 0, out.size() + kMaxTextPerByte * value.bytes.size());
}

}  // namespace millrace::mysql_source
