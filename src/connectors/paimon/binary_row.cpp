#include "connectors/paimon/binary_row.h"

#include "connectors/lake/storage.h"
#include "core/byte_reader.h"
#include "core/text.h"

namespace millrace::paimon {
namespace {

constexpr std::size_t kSlotBytes = 8;
constexpr std::size_t kHeaderBits = 8;

std::int64_t signed_little_endian(std::string_view bytes) {
  const std::size_t unused_bits = 64 - 8 * bytes.size();
  return static_cast<std::int64_t>(ByteReader(bytes).little_endian(bytes.size()) << unused_bits) >>
         unused_bits;
}

std::string escaped(std::string_view name) {
  constexpr std::string_view kEscaped = "\"#%'*/:=?\\\x7f{}[]^";
  std::string out;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    out += byte < ' ' || kEscaped.find(c) != std::string_view::npos ? fmt::format("%{:02X}", byte)
                                                                    : std::string(1, c);
  }
  return out;
}

// As Java prints the value's internal form, which for a date is its count of days.
std::optional<std::string> partition_text(const Field& field, const lake::Cell& cell,
                                          bool is_legacy) {
  using enum Field::Kind;
  lake::CellPrinter printer;
  if (field.kind == kBoolean) return cell.number != 0 ? "true" : "false";
  if (field.kind == kDate && is_legacy)
    return std::to_string(static_cast<std::int64_t>(cell.number));
  if (field.kind == kInt || field.kind == kLong || field.kind == kString || field.kind == kDate ||
      field.kind == kDecimal) {
    return to_display(printer.print(field, cell));
  }
  return std::nullopt;
}

}  // namespace

BinaryRow::BinaryRow(std::string_view bytes, std::string_view path) : row_(bytes), path_(path) {
  size_ = ByteReader(slice(0, 4)).big_endian(4);
  row_.remove_prefix(4);
}

std::string_view BinaryRow::slice(std::size_t offset, std::size_t size) const {
  if (offset > row_.size() || size > row_.size() - offset)
    lake::throw_damaged(path_, "a binary row ends too early");
  return row_.substr(offset, size);
}

// Up to seven bytes are in the slot itself, and its top bit says so.
std::string_view BinaryRow::bytes_in(std::string_view slot) const {
  const auto last = static_cast<unsigned char>(slot.back());
  if (last >= 0x80) return slot.substr(0, last & 7U);
  return slice(ByteReader(slot.substr(4)).little_endian(4), ByteReader(slot).little_endian(4));
}

std::optional<lake::Cell> BinaryRow::get(std::size_t place, const Schema& schema,
                                         std::size_t column) const {
  using enum Field::Kind;
  if (place >= size_) lake::throw_damaged(path_, "a binary row has too few values");
  const std::size_t bit = kHeaderBits + place;
  if ((static_cast<unsigned char>(slice(bit / 8, 1).front()) >> (bit % 8) & 1U) != 0)
    return std::nullopt;
  const std::string_view slot =
      slice(((kHeaderBits + size_ + 63) / 64 + place) * kSlotBytes, kSlotBytes);
  const Field& field = schema.fields.at(column);
  const int width = schema.widths.at(column);
  switch (field.kind) {
    case kBoolean: return lake::deserialized(field, slot.substr(0, 1));
    case kInt: return lake::Cell{signed_little_endian(slot.substr(0, std::clamp(width, 1, 4)))};
    case kDate:
    case kFloat: return lake::deserialized(field, slot.substr(0, 4));
    case kLong:
    case kDouble: return lake::deserialized(field, slot);
    case kTime: return lake::Cell{lake::Int128{signed_little_endian(slot.substr(0, 4))} * 1000};
    case kDecimal:
      return width <= 18 ? lake::Cell{signed_little_endian(slot)}
                         : lake::deserialized(field, bytes_in(slot));
    case kString:
    case kBinary: return lake::Cell{.bytes = bytes_in(slot)};
    case kTimestamp:
    case kTimestampTz: break;
    default: return std::nullopt;
  }
  if (width <= 3) return lake::Cell{lake::Int128{signed_little_endian(slot)} * 1000};
  // The slot has the nanoseconds beyond the millisecond, and says where the milliseconds are.
  const lake::Int128 millis =
      signed_little_endian(slice(ByteReader(slot.substr(4)).little_endian(4), kSlotBytes));
  return lake::Cell{millis * 1000 + signed_little_endian(slot.substr(0, 4)) / 1000};
}

std::string partition_folder(const BinaryRow& partition, const Schema& schema,
                             std::string_view path) {
  const auto default_name = schema.options.find("partition.default-name");
  std::string folder;
  for (std::size_t i = 0; i < schema.partition_key.size(); ++i) {
    const Field& field = schema.fields[schema.partition_key[i]];
    const std::optional<lake::Cell> cell = partition.get(i, schema, schema.partition_key[i]);
    std::optional<std::string> text =
        cell ? partition_text(field, *cell, schema.option("partition.legacy-name") != "false") : "";
    if (!text)
      lake::throw_unreadable(path, fmt::format("partitions by the type of {}", field.name));
    if (trim(*text).empty())
      text = default_name == schema.options.end() ? "__DEFAULT_PARTITION__" : default_name->second;
    folder += fmt::format("{}={}/", escaped(field.name), escaped(*text));
  }
  return folder;
}

}  // namespace millrace::paimon
