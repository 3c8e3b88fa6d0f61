#pragma once

#include <cstdint>
#include <string>

#include "core/schema.h"

namespace millrace::postgres::destination {

// The binary form in which a type's values can be sent. The numbers are the types' oids.
enum class Wire : std::uint16_t {
  kOther = 0,  // only as text, which the server parses
  kBool = 16,
  kBytea = 17,
  kInt8 = 20,
  kInt2 = 21,
  kInt4 = 23,
  kText = 25,
  kJson = 114,
  kFloat4 = 700,
  kFloat8 = 701,
  kBpchar = 1042,
  kVarchar = 1043,
  kDate = 1082,
  kTime = 1083,
  kTimestamp = 1114,
  kTimestampTz = 1184,
  kInterval = 1186,
  kNumeric = 1700,
  kUuid = 2950,
  kJsonb = 3802,
};

Wire wire_of(std::uint32_t type_oid);
// The type of what is sent: text for kOther.
std::string_view wire_type(Wire wire);
inline bool is_textual(Wire wire) {
  return wire == Wire::kText || wire == Wire::kVarchar || wire == Wire::kBpchar;
}

// A column as the destination has it.
struct StoredColumn {
  std::string name;
  int number = 0;
  std::string type;          // as the server spells it
  std::string base_type;     // the same, unless it is a domain
  Wire wire = Wire::kOther;  // of its base type
  int modifier = -1;         // likewise
  bool is_array = false;
  bool not_null = false;
  bool generated = false;
  bool identity_always = false;
  bool loose_collation = false;  // takes some different strings for equal
  bool counts_bytes = false;     // a length is in bytes, since the database has no encoding
  std::string default_sql;       // empty if it has none
};

// The type that a job gives a column, as the server spells it. It loses none of the values.
std::string default_type(const TableSchema& schema, std::size_t column, bool from_postgres);

// Whether `stored` can hold values of this kind. Each is still checked against its limits.
bool can_hold(const StoredColumn& stored, const Column& column, const std::string& default_type);

}  // namespace millrace::postgres::destination
