#include "connectors/postgres/destination/column_encoder.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "connectors/postgres/connection.h"
#include "connectors/postgres/destination/binary_forms.h"
#include "core/byte_writer.h"
#include "core/calendar.h"
#include "core/text.h"

namespace millrace::postgres::destination {
namespace {

constexpr std::int32_t kNullLength = -1;
constexpr std::size_t kShownBytesMax = 60;

bool holds_nul(std::string_view text) { return text.find('\0') != std::string_view::npos; }

std::optional<std::int64_t> integer_in(ValueView value) {
  if (value.kind() == ValueKind::kInteger) return value.as_integer();
  return parse_number<std::int64_t>(value.as_string());
}

template <typename Integer>
bool append_within(std::string& out, std::optional<std::int64_t> number) {
  if (!number || !std::in_range<Integer>(*number)) return false;
  append_big_endian(out, static_cast<Integer>(*number));
  return true;
}

// A modifier of a time type is how many digits of a second it keeps.
bool keeps_fraction(std::int64_t micros, int modifier) {
  if (modifier < 0 || micros == INT64_MAX || micros == INT64_MIN) return true;
  std::int64_t unit = 1;
  for (int digits = modifier; digits < 6; ++digits) unit *= 10;
  return micros % unit == 0;
}

}  // namespace

ColumnEncoder::ColumnEncoder(const StoredColumn& stored, TypeKind kind)
    : stored_(&stored),
      // An interval that is not a time has months and days, which only the server need parse.
      wire_(stored.wire == Wire::kInterval && kind != TypeKind::kTime ? Wire::kOther
                                                                      : stored.wire) {}

[[gnu::flatten]] bool ColumnEncoder::append_binary(std::string& out, ValueView value) const {
  append_big_endian(out, kNullLength);
  if (value.is_null()) return !stored_->not_null;
  const std::size_t start = out.size();
  if (!append_value(out, value)) return false;
  put_big_endian(&out[start - sizeof(kNullLength)], static_cast<std::int32_t>(out.size() - start));
  return true;
}

bool ColumnEncoder::append_value(std::string& out, ValueView value) const {
  switch (wire_) {
    case Wire::kBool:
      out += static_cast<char>(value.as_integer());
      return value.as_integer() == 0 || value.as_integer() == 1;
    case Wire::kInt2: return append_within<std::int16_t>(out, integer_in(value));
    case Wire::kInt4: return append_within<std::int32_t>(out, integer_in(value));
    case Wire::kInt8: return append_within<std::int64_t>(out, integer_in(value));
    case Wire::kFloat4:
      append_big_endian(out, std::bit_cast<std::uint32_t>(static_cast<float>(value.as_real())));
      return true;
    case Wire::kFloat8:
      append_big_endian(out, std::bit_cast<std::uint64_t>(value.as_real()));
      return true;
    case Wire::kNumeric:
      if (value.is_string()) return append_numeric(out, value.as_string(), stored_->modifier);
      return append_numeric(out, to_display(value), stored_->modifier);
    case Wire::kDate: return append_within<std::int32_t>(out, date_days(value.as_string()));
    case Wire::kTime:
    case Wire::kInterval:
    case Wire::kTimestamp:
    case Wire::kTimestampTz: return append_moment(out, value.as_string());
    case Wire::kUuid: return append_uuid(out, value.as_string());
    case Wire::kBytea: out += value.as_string(); return true;
    default:
      if (value.kind() == ValueKind::kText) return append_text(out, value.as_string());
      return append_text(out, text(value));
  }
}

bool ColumnEncoder::append_text(std::string& out, std::string_view text) const {
  constexpr char kJsonbVersion = 1;
  if (wire_ == Wire::kJsonb) out += kJsonbVersion;
  out += text;
  if (holds_nul(text)) return false;
  // After a four-byte header, the modifier is the most characters.
  const std::ptrdiff_t limit = stored_->modifier - 4;
  if (limit < 0 || std::ssize(text) <= limit) return true;
  if (!is_textual(wire_)) {
    // An array's elements fitted the source's length, which is in characters.
    return !stored_->counts_bytes || is_ascii(text);
  }
  return !stored_->counts_bytes && std::cmp_less_equal(count_characters(text), limit);
}

bool ColumnEncoder::append_moment(std::string& out, std::string_view text) const {
  constexpr std::int64_t kLatestTime = std::int64_t{24} * 3600 * 1'000'000;
  const bool dated = wire_ == Wire::kTimestamp || wire_ == Wire::kTimestampTz;
  const auto micros = dated ? timestamp_micros(text) : calendar::parse_time(text);
  if (!micros || !keeps_fraction(*micros, stored_->modifier)) return false;
  append_big_endian(out, *micros);
  // No days and no months.
  if (wire_ == Wire::kInterval) append_big_endian(out, std::int64_t{0});
  return wire_ != Wire::kTime || (*micros >= 0 && *micros <= kLatestTime);
}

std::string ColumnEncoder::objection(ValueView value) const {
  if (value.is_null()) return "it is NULL, and the column is NOT NULL";
  if (value.kind() == ValueKind::kText && holds_nul(value.as_string()))
    return "it holds a NUL character, which no text in PostgreSQL can";
  const std::string shown = to_display(value);
  return fmt::format("{} does not fit {}", shown.size() <= kShownBytesMax ? literal(shown) : "it",
                     stored_->type);
}

std::string ColumnEncoder::text(ValueView value) const {
  if (value.kind() == ValueKind::kBytes || wire_ == Wire::kBytea)
    return "\\x" + to_hex(value.as_string());
  return to_display(value);
}

std::string ColumnEncoder::constant(ValueView value) const {
  return value.is_null() ? "NULL" : literal(text(value));
}

}  // namespace millrace::postgres::destination
