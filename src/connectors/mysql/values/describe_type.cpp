#include <algorithm>
#include <array>

#include "connectors/mysql/values/charset.h"
#include "connectors/mysql/values/encoding.h"
#include "connectors/mysql/values/labels.h"
#include "connectors/mysql/values/logged_type.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

constexpr ColumnType kWideIntegerType{TypeKind::kDecimal, 20, 0};

// What a type's name alone tells.
struct NamedType {
  std::string_view names;
  TypeKind kind;
  Form form;
  LoggedType logged;
  unsigned bits = 0;  // of an integer
};

constexpr auto kNamedTypes = std::to_array<NamedType>({
    {"tinyint", TypeKind::kInteger, Form::kSigned, {field::kTiny}, 8},
    {"smallint", TypeKind::kInteger, Form::kSigned, {field::kShort}, 16},
    {"mediumint", TypeKind::kInteger, Form::kSigned, {field::kInt24}, 24},
    {"int", TypeKind::kInteger, Form::kSigned, {field::kLong}, 32},
    {"bigint", TypeKind::kInteger, Form::kSigned, {field::kLongLong}, 64},
    {"year", TypeKind::kInteger, Form::kYear, {field::kYear}, 16},
    {"bit", TypeKind::kInteger, Form::kBits, {field::kBit}},
    {"decimal", TypeKind::kDecimal, Form::kDecimal, {field::kDecimal}},
    {"float", TypeKind::kFloat, Form::kReal, {field::kFloat, 4}},
    {"double", TypeKind::kDouble, Form::kReal, {field::kDouble, 8}},
    {"date", TypeKind::kDate, Form::kTemporal, {field::kDate}},
    {"time", TypeKind::kTime, Form::kTemporal, {field::kTime}},
    {"datetime", TypeKind::kTimestamp, Form::kTemporal, {field::kDatetime}},
    {"timestamp", TypeKind::kTimestampTz, Form::kTemporal, {field::kTimestamp}},
    {"char", TypeKind::kText, Form::kText, {field::kString}},
    {"varchar", TypeKind::kText, Form::kText, {field::kVarchar}},
    {"tinytext", TypeKind::kText, Form::kText, {field::kBlob, 1}},
    {"text", TypeKind::kText, Form::kText, {field::kBlob, 2}},
    {"mediumtext", TypeKind::kText, Form::kText, {field::kBlob, 3}},
    {"longtext", TypeKind::kText, Form::kText, {field::kBlob, 4}},
    {"binary", TypeKind::kBinary, Form::kBytes, {field::kString}},
    {"varbinary", TypeKind::kBinary, Form::kBytes, {field::kVarchar}},
    {"tinyblob", TypeKind::kBinary, Form::kBytes, {field::kBlob, 1}},
    {"blob", TypeKind::kBinary, Form::kBytes, {field::kBlob, 2}},
    {"mediumblob", TypeKind::kBinary, Form::kBytes, {field::kBlob, 3}},
    {"longblob", TypeKind::kBinary, Form::kBytes, {field::kBlob, 4}},
    {"vector", TypeKind::kBinary, Form::kBytes, {field::kVector, 4}},
    {"geometry point linestring polygon multipoint multilinestring multipolygon "
     "geometrycollection geomcollection",
     TypeKind::kBinary,
     Form::kBytes,
     {field::kGeometry, 4}},
    {"enum set", TypeKind::kText, Form::kTextLabels, {field::kString}},
    {"json", TypeKind::kJson, Form::kJson, {field::kJson, 4}},
    {"uuid", TypeKind::kText, Form::kUuid, {field::kString, fixed_string_metadata(16)}},
    {"inet4", TypeKind::kText, Form::kInet4, {field::kString, fixed_string_metadata(4)}},
    {"inet6", TypeKind::kText, Form::kInet6, {field::kString, fixed_string_metadata(16)}},
});

const NamedType* find_named_type(std::string_view name) {
  for (const NamedType& type : kNamedTypes) {
    const std::vector<std::string_view> names = split_unquoted(type.names, ' ');
    if (std::ranges::find(names, name) != names.end()) return &type;
  }
  return nullptr;
}

bool type_mentions(const ColumnFacts& facts, std::string_view word) {
  return facts.column_type.find(word) != std::string::npos;
}

// One of the numbers in "decimal(10,2)"; 0 if it is not there.
unsigned type_argument(const ColumnFacts& facts, std::size_t index) {
  const std::string_view type = facts.column_type;
  const std::size_t open = type.find('(');
  if (open == std::string_view::npos) return 0;
  const auto arguments = split_unquoted(type.substr(open + 1, type.find(')') - open - 1), ',');
  return index < arguments.size() ? parse_number<unsigned>(arguments[index]).value_or(0) : 0;
}

bool has_old_time_format(const ColumnFacts& facts) {
  const std::string& name = facts.data_type;
  return (name == "time" || name == "datetime" || name == "timestamp") &&
         (type_mentions(facts, "mariadb-5.3") || type_mentions(facts, "5.5 binary format"));
}

// The narrowest usual type that holds a signed number of so many bits.
ColumnType integer_type(unsigned bits) {
  for (const int width : {16, 32, 64}) {
    if (static_cast<int>(bits) <= width) return {TypeKind::kInteger, width, 0};
  }
  return kWideIntegerType;
}

void describe_temporal(const ColumnFacts& facts, LoggedType& logged) {
  logged.metadata = type_argument(facts, 0);
  if (!has_old_time_format(facts)) return;
  switch (logged.type) {
    case field::kTime: logged.type = field::kOldTime; break;
    case field::kDatetime: logged.type = field::kOldDatetime; break;
    default: logged.type = field::kOldTimestamp;
  }
}

void describe_string(const ColumnFacts& facts, unsigned character_bytes, LoggedType& logged) {
  const unsigned bytes = type_argument(facts, 0) * character_bytes;
  const bool compressed = type_mentions(facts, "COMPRESSED");
  if (logged.type == field::kString) {
    logged.metadata = fixed_string_metadata(bytes);
  } else if (logged.type == field::kVarchar || (logged.type == field::kVector && facts.mariadb)) {
    // MariaDB's VECTOR is a VARBINARY of floats. A compressed value has a header of one byte.
    const unsigned width = logged.type == field::kVector ? bytes * sizeof(float) : bytes;
    logged.type = compressed ? field::kCompressedVarchar : field::kVarchar;
    logged.metadata = width + (compressed ? 1 : 0);
  } else if (compressed) {
    logged.type = field::kCompressedBlob;
  }
}

std::uint16_t labels_metadata(bool set, std::size_t count) {
  if (!set) return metadata_of(field::kEnum, count < 256 ? 1 : 2);
  return metadata_of(field::kSet, count > 32 ? 8 : (count + 7) / 8);
}

std::string describe_labels(const ColumnFacts& facts, const QueryRows& corrections,
                            ColumnType& type, Encoding& encoding) {
  std::optional<std::vector<std::string>> labels = exact_labels(facts, corrections);
  if (!labels) {
    return "this server shows '?' in its labels for a question mark and for any four-byte "
           "character alike; "
           "make it a VARCHAR, or give it the character set utf8mb3 if it has no such character";
  }
  encoding.labels = std::move(*labels);
  encoding.logged.metadata = labels_metadata(facts.data_type == "set", encoding.labels.size());
  if (!std::ranges::all_of(encoding.labels, is_utf8)) {
    encoding.form = Form::kBinaryLabels;
    type.kind = TypeKind::kBinary;
  }
  return {};
}

std::string describe_text(const ColumnFacts& facts, Encoding& encoding) {
  const unsigned character_bytes = max_character_bytes(facts.charset);
  if (character_bytes == 0) {
    return fmt::format("its character set {} is not supported; convert it to utf8mb4",
                       facts.charset);
  }
  encoding.charset = facts.charset;
  encoding.collation = facts.collation;
  describe_string(facts, character_bytes, encoding.logged);
  return {};
}

// Adds what the type's arguments and attributes tell.
std::string describe_details(const ColumnFacts& facts, const QueryRows& labels, unsigned bits,
                             ColumnType& type, Encoding& encoding) {
  const unsigned size = type_argument(facts, 0);
  switch (encoding.form) {
    case Form::kSigned:
      if (type_mentions(facts, "unsigned")) encoding.form = Form::kUnsigned;
      type = integer_type(encoding.form == Form::kUnsigned ? bits + 1 : bits);
      break;
    case Form::kYear:
      if (size == 2) encoding.form = Form::kShortYear;
      type = integer_type(bits);
      break;
    case Form::kBits:
      encoding.logged.metadata = metadata_of(size % 8, size / 8);
      type = integer_type(size + 1);
      break;
    case Form::kDecimal:
      type.precision = static_cast<int>(size);
      type.scale = static_cast<int>(type_argument(facts, 1));
      encoding.logged.metadata = metadata_of(size, type.scale);
      break;
    case Form::kReal:
      if (facts.mariadb) encoding.form = Form::kRealWithoutNegativeZero;
      break;
    case Form::kTemporal: describe_temporal(facts, encoding.logged); break;
    case Form::kBytes: describe_string(facts, 1, encoding.logged); break;
    case Form::kText: return describe_text(facts, encoding);
    case Form::kTextLabels: return describe_labels(facts, labels, type, encoding);
    default: break;
  }
  return {};
}

}  // namespace

bool can_skip_in_log(const ColumnFacts& facts) {
  return !has_old_time_format(facts) || type_argument(facts, 0) == 0;
}

std::string describe_type(const ColumnFacts& facts, Column& column, const QueryRows& labels) {
  column.source_type = facts.column_type;
  const NamedType* named = find_named_type(facts.data_type);
  if (named == nullptr) return fmt::format("its type {} is not supported", facts.data_type);
  if (!can_skip_in_log(facts)) {
    return "it has MariaDB 5.3's format for fractions of a second, which the binlog does not "
           "describe; rebuild the table with ALTER TABLE ... FORCE";
  }
  column.type = {named->kind};
  Encoding encoding{named->form, named->logged};
  std::string obstacle = describe_details(facts, labels, named->bits, column.type, encoding);
  column.encoding = encoding.to_string();
  return obstacle;
}

}  // namespace millrace::mysql_source
