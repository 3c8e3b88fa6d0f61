#include "service/mysql/replies.h"

#include <algorithm>

#include "core/error.h"
#include "service/mysql/payload.h"
#include "sql/table_listing.h"

namespace millrace::mysql {
namespace {

constexpr std::uint16_t kBlobFlag = 1U << 4U;
constexpr std::uint16_t kBinaryFlag = 1U << 7U;
constexpr std::uint8_t kUnfixedScale = 31;
constexpr std::uint32_t kLongValueWidth = 0xffffff;
constexpr std::uint32_t kWidestDecimal = 67;

struct FieldShape {
  FieldType type;
  std::uint32_t width;
  std::uint8_t scale = 0;
  std::uint8_t collation = kBinaryCollation;
  std::uint16_t flags = 0;
};

FieldShape decimal_shape(const ColumnType& type) {
  if (type.precision <= 0) return {FieldType::kDecimal, kWidestDecimal, kUnfixedScale};
  const auto scale = static_cast<std::uint8_t>(std::clamp<int>(type.scale, 0, kUnfixedScale));
  // The width counts the sign and the point.
  return {FieldType::kDecimal, static_cast<std::uint32_t>(type.precision) + (scale > 0 ? 2 : 1),
          scale};
}

FieldShape shape_of(const ColumnType& type) {
  switch (type.kind) {
    case TypeKind::kBoolean: return {FieldType::kTiny, 1};
    case TypeKind::kInteger: return {FieldType::kLongLong, 20};
    case TypeKind::kDecimal: return decimal_shape(type);
    case TypeKind::kFloat: return {FieldType::kFloat, 12, kUnfixedScale};
    case TypeKind::kDouble: return {FieldType::kDouble, 22, kUnfixedScale};
    case TypeKind::kDate: return {FieldType::kDate, 10};
    case TypeKind::kTime: return {FieldType::kTime, 17, 6};
    case TypeKind::kTimestamp: return {FieldType::kDateTime, 26, 6};
    case TypeKind::kTimestampTz: return {FieldType::kTimestamp, 26, 6};
    case TypeKind::kBinary:
      return {FieldType::kBlob, kLongValueWidth, 0, kBinaryCollation, kBlobFlag | kBinaryFlag};
    case TypeKind::kJson: return {FieldType::kJson, kLongValueWidth, 0, sql::kTextCollationId};
    case TypeKind::kText: break;
  }
  return {FieldType::kVarString, kLongValueWidth, 0, sql::kTextCollationId};
}

ErrorCode code_for(Reason reason) {
  switch (reason) {
    case Reason::kSyntax: return {1064, "42000"};
    case Reason::kNotFound: return {1146, "42S02"};
    case Reason::kExists: return {1050, "42S01"};
    case Reason::kReadOnly: return {1290, "HY000"};
    case Reason::kForbidden: return {1227, "42000"};
    case Reason::kTimeout: return {3024, "HY000"};
    case Reason::kCanceled: return {1317, "70100"};
    default: return {1105, "HY000"};
  }
}

}  // namespace

std::string ok_packet(Ending ending) {
  std::string out(3, '\0');  // the mark, no rows affected, no id made
  put_integer(out, ending.status, 2);
  put_integer(out, ending.warnings, 2);
  return out;
}

std::string eof_packet(Ending ending) {
  std::string out = "\xfe";
  put_integer(out, ending.warnings, 2);
  put_integer(out, ending.status, 2);
  return out;
}

std::string error_packet(ErrorCode code, std::string_view message) {
  std::string out = "\xff";
  put_integer(out, code.number, 2);
  return out += fmt::format("#{}{}", code.state, message);
}

std::string error_packet(const std::exception& error) {
  if (const auto* refusal = dynamic_cast<const ProtocolError*>(&error)) {
    return error_packet(refusal->code(), refusal->what());
  }
  const Failure failure = Failure::from(error);
  return error_packet(code_for(failure.reason), failure.message);
}

std::string column_packet(const sql::ResultColumn& column) {
  std::string out;
  for (const std::string_view name : std::initializer_list<std::string_view>{
           "def", column.database, column.table, column.table, column.name, column.name}) {
    put_packed_string(out, name);
  }
  const FieldShape shape = shape_of(column.type);
  std::string fixed;
  put_integer(fixed, shape.collation, 2);
  put_integer(fixed, shape.width, 4);
  put_integer(fixed, static_cast<std::uint8_t>(shape.type), 1);
  put_integer(fixed, shape.flags, 2);
  put_integer(fixed, shape.scale, 1);
  put_integer(fixed, 0, 2);
  put_packed_string(out, fixed);
  return out;
}

std::string prepared_packet(std::uint32_t id, std::size_t columns, std::size_t parameters) {
  std::string out(1, '\0');
  put_integer(out, id, 4);
  put_integer(out, columns, 2);
  put_integer(out, parameters, 2);
  put_integer(out, 0, 3);  // a reserved byte, and no warnings
  return out;
}

}  // namespace millrace::mysql
