#include "connectors/mysql/values/logged_type.h"

#include <algorithm>

#include "connectors/mysql/values/decimal.h"

namespace millrace::mysql_source {
namespace {

constexpr unsigned kLongestShortString = 255;
constexpr unsigned kMaxLengthBytes = 4;
constexpr unsigned kMaxFractionDigits = 6;

std::size_t metadata_size(std::uint8_t type) {
  switch (type) {
    case field::kTiny:
    case field::kShort:
    case field::kInt24:
    case field::kLong:
    case field::kLongLong:
    case field::kNull:
    case field::kYear:
    case field::kDate:
    case field::kOldTime:
    case field::kOldDatetime:
    case field::kOldTimestamp: return 0;
    case field::kFloat:
    case field::kDouble:
    case field::kTime:
    case field::kDatetime:
    case field::kTimestamp:
    case field::kBlob:
    case field::kCompressedBlob:
    case field::kGeometry:
    case field::kJson:
    case field::kVector: return 1;
    case field::kVarchar:
    case field::kCompressedVarchar:
    case field::kString:
    case field::kBit:
    case field::kDecimal: return 2;
    default:
      throw Error(Reason::kBadLog, "the source's log has a column of the unknown type {}.", type);
  }
}

std::uint16_t read_metadata(std::uint8_t type, ByteReader& block) {
  if (type != field::kTypedArray) {
    return static_cast<std::uint16_t>(block.little_endian(metadata_size(type)));
  }
  // The elements' type and metadata follow, but the value is stored as JSON whatever they are.
  const std::uint8_t element = block.byte();
  block.take(element == field::kVarchar ? 3 : metadata_size(element));
  return kMaxLengthBytes;
}

std::string_view take_counted(ByteReader& reader, unsigned length_bytes) {
  if (length_bytes == 0 || length_bytes > kMaxLengthBytes) malformed_value("string");
  return reader.take(reader.little_endian(length_bytes));
}

std::string_view take_bounded(ByteReader& reader, unsigned width) {
  return take_counted(reader, width > kLongestShortString ? 2 : 1);
}

std::string_view take_fixed_string(ByteReader& reader, std::uint16_t metadata) {
  const unsigned type = first_of(metadata);
  if (type == field::kEnum || type == field::kSet) return reader.take(second_of(metadata));
  return take_bounded(reader, fixed_string_width(metadata));
}

std::size_t fraction_size(unsigned digits) {
  if (digits > kMaxFractionDigits) malformed_value("time");
  return (digits + 1) / 2;
}

}  // namespace

void malformed_value(std::string_view what) {
  throw Error(Reason::kBadLog, "the source's log holds a malformed {} value. {}", what,
              kCopyAgainRemedy);
}

std::vector<LoggedType> read_logged_types(std::string_view types, std::string_view metadata_block) {
  ByteReader block(metadata_block);
  std::vector<LoggedType> logged;
  logged.reserve(types.size());
  for (const char c : types) {
    const auto type = static_cast<std::uint8_t>(c);
    logged.push_back({type, read_metadata(type, block)});
  }
  return logged;
}

bool could_have_columns(const std::vector<LoggedType>& logged, std::size_t count) {
  return logged.size() >= count &&
         std::all_of(logged.begin() + static_cast<std::ptrdiff_t>(count), logged.end(),
                     [](const LoggedType& extra) { return extra.type == field::kLongLong; });
}

bool is_logged_json(const LoggedType& logged) { return logged.type == field::kJson; }

std::string_view take_logged_value(const LoggedType& logged, ByteReader& reader) {
  const std::uint16_t metadata = logged.metadata;
  switch (logged.type) {
    case field::kNull: return {};
    case field::kTiny:
    case field::kYear: return reader.take(1);
    case field::kShort: return reader.take(2);
    case field::kInt24:
    case field::kDate:
    case field::kOldTime: return reader.take(3);
    case field::kLong:
    case field::kFloat:
    case field::kOldTimestamp: return reader.take(4);
    case field::kLongLong:
    case field::kDouble:
    case field::kOldDatetime: return reader.take(8);
    case field::kTime: return reader.take(3 + fraction_size(metadata));
    case field::kTimestamp: return reader.take(4 + fraction_size(metadata));
    case field::kDatetime: return reader.take(5 + fraction_size(metadata));
    case field::kBit: return reader.take(second_of(metadata) + (first_of(metadata) > 0 ? 1 : 0));
    case field::kDecimal: return reader.take(decimal_size(first_of(metadata), second_of(metadata)));
    case field::kString: return take_fixed_string(reader, metadata);
    case field::kVarchar:
    case field::kCompressedVarchar: return take_bounded(reader, metadata);
    case field::kBlob:
    case field::kCompressedBlob:
    case field::kGeometry:
    case field::kJson:
    case field::kTypedArray:
    case field::kVector: return take_counted(reader, metadata);
    default: malformed_value("column");
  }
}

std::string_view restore_padding(const LoggedType& logged, std::string_view bytes,
                                 std::string& buffer) {
  const std::size_t width = fixed_string_width(logged.metadata);
  if (bytes.size() > width) malformed_value("BINARY");
  buffer.assign(bytes);
  buffer.resize(width);
  return buffer;
}

void skip_logged_value(const LoggedType& logged, ByteReader& reader) {
  take_logged_value(logged, reader);
}

}  // namespace millrace::mysql_source
