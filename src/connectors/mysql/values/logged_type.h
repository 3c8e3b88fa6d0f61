#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "connectors/mysql/values/values.h"

namespace millrace::mysql_source {

// The servers' numbers for column types.
namespace field {
enum Type : std::uint8_t {
  kTiny = 1,
  kShort = 2,
  kLong = 3,
  kFloat = 4,
  kDouble = 5,
  kNull = 6,
  kOldTimestamp = 7,
  kLongLong = 8,
  kInt24 = 9,
  kDate = 10,
  kOldTime = 11,
  kOldDatetime = 12,
  kYear = 13,
  kVarchar = 15,
  kBit = 16,
  kTimestamp = 17,
  kDatetime = 18,
  kTime = 19,
  kTypedArray = 20,  // the hidden column of a multi-valued index
  kCompressedBlob = 140,
  kCompressedVarchar = 141,
  kVector = 242,
  kJson = 245,
  kDecimal = 246,
  kEnum = 247,  // this and kSet appear only in the metadata of kString
  kSet = 248,
  kBlob = 252,
  kString = 254,
  kGeometry = 255,
};
}  // namespace field

constexpr std::uint16_t metadata_of(unsigned first, unsigned second) {
  return static_cast<std::uint16_t>((first & 0xffU) | (second & 0xffU) << 8U);
}
constexpr unsigned first_of(std::uint16_t metadata) { return metadata & 0xffU; }
constexpr unsigned second_of(std::uint16_t metadata) { return metadata >> 8U; }

// CHAR and BINARY keep the two high bits of their width, inverted, in the metadata's type byte.
constexpr std::uint16_t fixed_string_metadata(unsigned bytes) {
  return metadata_of(field::kString ^ (bytes & 0x300U) >> 4U, bytes);
}
constexpr unsigned fixed_string_width(std::uint16_t metadata) {
  return ((first_of(metadata) & 0x30U) ^ 0x30U) << 4U | second_of(metadata);
}

// One non-NULL value of a row image, less its length.
std::string_view take_logged_value(const LoggedType& logged, ByteReader& reader);

// The log drops the zero bytes that end a value of fixed width. Returns a view of `buffer`.
std::string_view restore_padding(const LoggedType& logged, std::string_view bytes,
                                 std::string& buffer);

// Throws kBadLog.
[[noreturn]] void malformed_value(std::string_view what);

}  // namespace millrace::mysql_source
