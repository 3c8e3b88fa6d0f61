#include "connectors/postgres/binary_rows.h"

#include <endian.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "connectors/postgres/oids.h"
#include "connectors/postgres/shape.h"
#include "core/byte_reader.h"
#include "core/text.h"

namespace millrace::postgres {

enum class BinaryRows::Form : std::uint8_t {
  kBoolean,
  kInt2,
  kInt4,
  kInt8,
  kFloat4,
  kFloat8,
  kNumeric,
  kText,
  kJsonb,
  kBytea,
  kUuid,
  kDate,
  kTime,
  kTimestamp,
  kTimestampTz,
};

namespace {

constexpr std::string_view kCopySignature{"PGCOPY\n\377\r\n\0", 11};

template <typename Integer>
Integer signed_number_in(std::string_view bytes) {
  if (bytes.size() != sizeof(Integer))
    throw Error(Reason::kBadLog, "the source sent a number of the wrong size.");
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), sizeof(Integer));
  return static_cast<Integer>(be64toh(bits) >> (64 - 8 * sizeof(Integer)));
}

template <typename Integer>
Integer take_signed(ByteReader& in) {
  return signed_number_in<Integer>(in.take(sizeof(Integer)));
}

// The text of a NaN has neither sign nor payload.
ValueView plain_real(double number) {
  return ValueView::real(std::isnan(number) ? std::numeric_limits<double>::quiet_NaN() : number);
}

template <typename Integer, typename Print>
ValueView finite_or_infinity(std::string_view bytes, Print print) {
  const auto number = signed_number_in<Integer>(bytes);
  if (number == std::numeric_limits<Integer>::max()) return ValueView::text("infinity");
  if (number == std::numeric_limits<Integer>::min()) return ValueView::text("-infinity");
  return ValueView::text(print(number));
}

}  // namespace

std::optional<BinaryRows> BinaryRows::of(const TableSchema& schema) {
  struct Known {
    std::uint32_t oid;
    Form form;
  };
  using enum Form;
  constexpr auto kKnown = std::to_array<Known>({{oids::kBool, kBoolean},
                                                {oids::kBytea, kBytea},
                                                {oids::kInt8, kInt8},
                                                {oids::kInt2, kInt2},
                                                {oids::kInt4, kInt4},
                                                {oids::kText, kText},
                                                {oids::kJson, kText},
                                                {oids::kFloat4, kFloat4},
                                                {oids::kFloat8, kFloat8},
                                                {oids::kBpchar, kText},
                                                {oids::kVarchar, kText},
                                                {oids::kDate, kDate},
                                                {oids::kTime, kTime},
                                                {oids::kTimestamp, kTimestamp},
                                                {oids::kTimestampTz, kTimestampTz},
                                                {oids::kNumeric, kNumeric},
                                                {oids::kUuid, kUuid},
                                                {oids::kJsonb, kJsonb}});
  BinaryRows reader;
  for (const Column& column : schema.columns) {
    const auto* known = std::ranges::find(kKnown, Encoding::of(column).type_oid, &Known::oid);
    if (known == kKnown.end() || column.own_type) return std::nullopt;
    reader.forms_.push_back(known->form);
  }
  return reader;
}

std::string_view BinaryRows::row_in(std::string_view message) {
  // No row starts so: it would have more columns than a table can.
  if (message.starts_with(kCopySignature)) {
    ByteReader header(message.substr(kCopySignature.size()));
    header.take(4);
    header.take(header.big_endian(4));
    message = header.rest();
  }
  return message == "\xff\xff" ? std::string_view() : message;
}

[[gnu::flatten]] void BinaryRows::append(RowBatch& rows, std::string_view row) {
  ByteReader in(row);
  if (take_signed<std::int16_t>(in) != std::ssize(forms_))
    throw Error(Reason::kBadLog, "the source sent a row of another width.");
  for (const Form form : forms_) {
    const auto size = take_signed<std::int32_t>(in);
    rows.append(size < 0 ? ValueView() : decode(form, in.take(size)));
  }
}

ValueView BinaryRows::decode(Form form, std::string_view bytes) {
  switch (form) {
    case Form::kBoolean:
      return ValueView::integer(signed_number_in<std::int8_t>(bytes) != 0 ? 1 : 0);
    case Form::kInt2: return ValueView::integer(signed_number_in<std::int16_t>(bytes));
    case Form::kInt4: return ValueView::integer(signed_number_in<std::int32_t>(bytes));
    case Form::kInt8: return ValueView::integer(signed_number_in<std::int64_t>(bytes));
    case Form::kFloat4:
      return plain_real(std::bit_cast<float>(signed_number_in<std::int32_t>(bytes)));
    case Form::kFloat8:
      return plain_real(std::bit_cast<double>(signed_number_in<std::int64_t>(bytes)));
    case Form::kNumeric: return ValueView::text(print_numeric(bytes));
    case Form::kText: break;
    case Form::kJsonb:
      if (ByteReader(bytes).byte() != 1)
        throw Error(Reason::kBadLog, "the source sent jsonb of an unknown version.");
      return ValueView::text(bytes.substr(1));
    case Form::kBytea: return ValueView::bytes(bytes);
    case Form::kUuid:
      text_.clear();
      append_uuid_text(text_, ByteReader(bytes).take(16));
      return ValueView::text(text_);
    case Form::kDate:
      return finite_or_infinity<std::int32_t>(
          bytes, [&](std::int64_t days) { return printer_.date(kEpochDay + days); });
    case Form::kTime: return ValueView::text(printer_.time(signed_number_in<std::int64_t>(bytes)));
    case Form::kTimestamp:
    case Form::kTimestampTz:
      return finite_or_infinity<std::int64_t>(bytes, [&](std::int64_t micros) {
        return printer_.moment(calendar::Moment::after(kEpochDay, micros),
                               form == Form::kTimestampTz);
      });
  }
  return ValueView::text(bytes);
}

// Groups of four digits, the first of which counts 10000 to the weight.
std::string_view BinaryRows::print_numeric(std::string_view bytes) {
  ByteReader in(bytes);
  const std::ptrdiff_t groups = take_signed<std::uint16_t>(in);
  const std::ptrdiff_t weight = take_signed<std::int16_t>(in);
  const auto sign = take_signed<std::uint16_t>(in);
  const std::ptrdiff_t scale = take_signed<std::uint16_t>(in);
  if (sign == 0xC000) return "NaN";
  if (sign == 0xD000) return "Infinity";
  if (sign == 0xF000) return "-Infinity";

  const std::ptrdiff_t highest = std::max<std::ptrdiff_t>(weight, 0);
  const std::ptrdiff_t lowest = -((scale + 3) / 4);
  text_.resize(std::max<std::size_t>(text_.size(), 4 * (highest - lowest + 1) + 2));
  char* begin = text_.data() + 1;
  char* out = begin;
  for (std::ptrdiff_t power = highest; power >= lowest; --power) {
    if (power == -1) *out++ = '.';
    const unsigned group =
        power <= weight && weight - power < groups ? take_signed<std::uint16_t>(in) : 0;
    *out++ = static_cast<char>('0' + group / 1000 % 10);
    *out++ = static_cast<char>('0' + group / 100 % 10);
    *out++ = static_cast<char>('0' + group / 10 % 10);
    *out++ = static_cast<char>('0' + group % 10);
  }
  const char* point = begin + 4 * (highest + 1);
  while (begin + 1 < point && *begin == '0') ++begin;
  if (sign != 0) *--begin = '-';
  return {begin, point + (scale > 0 ? scale + 1 : 0)};
}

}  // namespace millrace::postgres
