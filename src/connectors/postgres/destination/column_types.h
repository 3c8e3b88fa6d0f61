#pragma once

#include <cstdint>
#include <string>

#include "connectors/postgres/oids.h"
#include "core/schema.h"

namespace millrace::postgres::destination {

// The binary form in which a type's values can be sent.
enum class Wire : std::uint16_t {
  kOther = 0,  // only as text, which the server parses
  kBool = oids::kBool,
  kBytea = oids::kBytea,
  kInt8 = oids::kInt8,
  kInt2 = oids::kInt2,
  kInt4 = oids::kInt4,
  kText = oids::kText,
  kJson = oids::kJson,
  kFloat4 = oids::kFloat4,
  kFloat8 = oids::kFloat8,
  kBpchar = oids::kBpchar,
  kVarchar = oids::kVarchar,
  kDate = oids::kDate,
  kTime = oids::kTime,
  kTimestamp = oids::kTimestamp,
  kTimestampTz = oids::kTimestampTz,
  kInterval = oids::kInterval,
  kNumeric = oids::kNumeric,
  kUuid = oids::kUuid,
  kJsonb = oids::kJsonb,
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
