#include "service/mysql/binary_values.h"

#include <bit>
#include <limits>
#include <optional>

#include "core/error.h"
#include "platform/sqlite_types.h"
#include "sql/date_time.h"

namespace millrace::mysql {
namespace {

constexpr int kHoursPerDay = 24;

Value read_integer(PayloadReader& in, std::size_t bytes, bool is_unsigned) {
  const std::uint64_t bits = in.integer(bytes);
  if (is_unsigned && bits > INT64_MAX) return Value::text(std::to_string(bits));
  const std::size_t spare = is_unsigned ? 0 : 64 - 8 * bytes;
  return Value::integer(static_cast<std::int64_t>(bits << spare) >> spare);
}

// Trailing fields that are zero may be left out.
int next_field(PayloadReader& fields, std::size_t bytes) {
  return fields.empty() ? 0 : static_cast<int>(fields.integer(bytes));
}

void read_clock(PayloadReader& fields, sql::DateTime& time) {
  time.hour = next_field(fields, 1);
  time.minute = next_field(fields, 1);
  time.second = next_field(fields, 1);
  time.microsecond = next_field(fields, 4);
}

Value read_date_time(PayloadReader fields, bool with_clock) {
  sql::DateTime time{next_field(fields, 2), next_field(fields, 1), next_field(fields, 1)};
  read_clock(fields, time);
  return Value::text(with_clock ? time.date_text() + ' ' + time.time_text() : time.date_text());
}

Value read_time(PayloadReader fields) {
  const bool negative = next_field(fields, 1) != 0;
  const int days = next_field(fields, 2);
  if (next_field(fields, 2) != 0) throw ProtocolError(kMalformedPacket, "a time is out of range.");
  sql::DateTime time;
  read_clock(fields, time);
  time.hour += days * kHoursPerDay;
  return Value::text((negative ? "-" : "") + time.time_text());
}

void put_clock(std::string& out, const sql::DateTime& time) {
  for (const int field : {time.hour % kHoursPerDay, time.minute, time.second}) {
    put_integer(out, field, 1);
  }
  put_integer(out, time.microsecond, 4);
}

bool put_date_time(std::string& out, std::string_view text, bool with_clock) {
  const auto time = sql::DateTime::parse(text);
  if (!time) return false;
  std::string fields;
  put_integer(fields, time->year, 2);
  put_integer(fields, time->month, 1);
  put_integer(fields, time->day, 1);
  if (with_clock) put_clock(fields, *time);
  put_packed_string(out, fields);
  return true;
}

bool put_time(std::string& out, std::string_view text) {
  const bool negative = text.starts_with('-');
  const auto time = sql::DateTime::parse_time(text.substr(negative ? 1 : 0));
  if (!time) return false;
  std::string fields;
  put_integer(fields, negative ? 1 : 0, 1);
  put_integer(fields, time->hour / kHoursPerDay, 4);
  put_clock(fields, *time);
  put_packed_string(out, fields);
  return true;
}

std::optional<double> real_of(ValueView value) {
  if (value.kind() == ValueKind::kReal) return value.as_real();
  if (value.kind() == ValueKind::kInteger) return static_cast<double>(value.as_integer());
  if (value.as_string() == "NaN") return std::numeric_limits<double>::quiet_NaN();
  return std::nullopt;
}

bool put_real(std::string& out, ValueView value, bool narrow) {
  const auto real = real_of(value);
  if (!real) return false;
  if (narrow) {
    put_integer(out, std::bit_cast<std::uint32_t>(static_cast<float>(*real)), sizeof(float));
  } else {
    put_integer(out, std::bit_cast<std::uint64_t>(*real), sizeof(double));
  }
  return true;
}

bool put_whole(std::string& out, ValueView value, bool one_byte) {
  if (value.kind() != ValueKind::kInteger) return false;
  const std::int64_t number = value.as_integer();
  if (one_byte && (number < INT8_MIN || number > INT8_MAX)) return false;
  put_integer(out, number, one_byte ? 1 : sizeof(number));
  return true;
}

bool put_typed(std::string& out, ValueView value, const ColumnType& type) {
  switch (type.kind) {
    case TypeKind::kBoolean: return put_whole(out, value, /*one_byte=*/true);
    case TypeKind::kInteger: return put_whole(out, value, /*one_byte=*/false);
    case TypeKind::kFloat: return put_real(out, value, /*narrow=*/true);
    case TypeKind::kDouble: return put_real(out, value, /*narrow=*/false);
    case TypeKind::kDate: return put_date_time(out, value.as_string(), /*with_clock=*/false);
    case TypeKind::kTime: return put_time(out, value.as_string());
    case TypeKind::kTimestamp:
    case TypeKind::kTimestampTz: return put_date_time(out, value.as_string(), /*with_clock=*/true);
    default: break;
  }
  std::string buffer;
  put_packed_string(out, sql::value_text(value, type, buffer));
  return true;
}

}  // namespace

bool is_blob(FieldType type) { return type >= FieldType::kTinyBlob && type <= FieldType::kBlob; }

Value read_parameter(PayloadReader& in, ParameterType type) {
  switch (type.type) {
    case FieldType::kNull: return {};
    case FieldType::kTiny: return read_integer(in, 1, type.is_unsigned);
    case FieldType::kShort:
    case FieldType::kYear: return read_integer(in, 2, type.is_unsigned);
    case FieldType::kLong:
    case FieldType::kInt24: return read_integer(in, 4, type.is_unsigned);
    case FieldType::kLongLong: return read_integer(in, 8, type.is_unsigned);
    case FieldType::kFloat:
      return Value::real(std::bit_cast<float>(static_cast<std::uint32_t>(in.integer(4))));
    case FieldType::kDouble: return Value::real(std::bit_cast<double>(in.integer(8)));
    case FieldType::kDate:
    case FieldType::kDateTime:
    case FieldType::kTimestamp:
      return read_date_time(PayloadReader(in.packed_string()), type.type != FieldType::kDate);
    case FieldType::kTime: return read_time(PayloadReader(in.packed_string()));
    case FieldType::kDecimal: return Value(sqlite::stored_decimal(in.packed_string()));
    default: break;
  }
  const std::string_view bytes = in.packed_string();
  return is_blob(type.type) ? Value::bytes(bytes) : Value::text(bytes);
}

void put_binary_value(std::string& out, ValueView value, const sql::ResultColumn& column) {
  if (put_typed(out, value, column.type)) return;
  throw Error(Reason::kInvalid,
              "column '{}' holds a value that its MySQL type cannot carry in a prepared statement. "
              "Select it with CAST(... AS TEXT).",
              column.name);
}

}  // namespace millrace::mysql
