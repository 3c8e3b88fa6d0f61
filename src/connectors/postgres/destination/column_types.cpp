#include "connectors/postgres/destination/column_types.h"

#include <algorithm>
#include <array>

#include "connectors/postgres/shape.h"
#include "core/error.h"

namespace millrace::postgres::destination {
namespace {

struct WireType {
  Wire wire;
  std::string_view name;
};

constexpr auto kWireTypes = std::to_array<WireType>({
    {Wire::kBool, "bool"},
    {Wire::kBytea, "bytea"},
    {Wire::kInt8, "int8"},
    {Wire::kInt2, "int2"},
    {Wire::kInt4, "int4"},
    {Wire::kText, "text"},
    {Wire::kJson, "json"},
    {Wire::kFloat4, "float4"},
    {Wire::kFloat8, "float8"},
    {Wire::kBpchar, "bpchar"},
    {Wire::kVarchar, "varchar"},
    {Wire::kDate, "date"},
    {Wire::kTime, "time"},
    {Wire::kTimestamp, "timestamp"},
    {Wire::kTimestampTz, "timestamptz"},
    {Wire::kInterval, "interval"},
    {Wire::kNumeric, "numeric"},
    {Wire::kUuid, "uuid"},
    {Wire::kJsonb, "jsonb"},
});

// These, and arrays of them, read text that they cannot keep, and cut or round it without a word.
constexpr auto kLossyTypes = std::to_array<std::string_view>(
    {"name", "\"char\"", "money", "real", "double precision", "date", "time without time zone",
     "timestamp without time zone"});

std::string without_modifier(std::string type) {
  if (const std::size_t open = type.find('('); open != std::string::npos)
    type.erase(open, type.find(')') + 1 - open);
  return type;
}

bool parses_losslessly(const StoredColumn& stored, const std::string& default_type) {
  const std::string_view element =
      std::string_view(stored.base_type).substr(0, stored.base_type.find('['));
  // The server would cut or round a value to fit a modifier too.
  const bool only_wider = stored.base_type == without_modifier(default_type);
  return stored.modifier < 0 && (only_wider || std::ranges::count(kLossyTypes, element) == 0);
}

std::string type_for_kind(const Column& column) {
  const ColumnType& type = column.type;
  switch (type.kind) {
    case TypeKind::kBoolean: return "boolean";
    case TypeKind::kInteger:
      if (type.precision == 16) return "smallint";
      return type.precision == 32 ? "integer" : "bigint";
    case TypeKind::kDecimal:
      if (type.precision == 0) return "numeric";
      return fmt::format("numeric({},{})", type.precision, type.scale);
    case TypeKind::kFloat: return "real";
    case TypeKind::kDouble: return "double precision";
    case TypeKind::kDate: return "date";
    // MySQL's may be negative, or longer than a day.
    case TypeKind::kTime: return "interval";
    case TypeKind::kTimestamp: return "timestamp without time zone";
    case TypeKind::kTimestampTz: return "timestamp with time zone";
    case TypeKind::kBinary: return "bytea";
    case TypeKind::kJson: return "jsonb";
    case TypeKind::kText: break;
  }
  return column.source_type == "uuid" ? "uuid" : "text";
}

}  // namespace

Wire wire_of(std::uint32_t type_oid) {
  for (const WireType& type : kWireTypes) {
    if (static_cast<std::uint32_t>(type.wire) == type_oid) return type.wire;
  }
  return Wire::kOther;
}

std::string_view wire_type(Wire wire) {
  const auto* found = std::ranges::find(kWireTypes, wire, &WireType::wire);
  return found == kWireTypes.end() ? "text" : found->name;
}

std::string default_type(const TableSchema& schema, std::size_t column, bool from_postgres) {
  const Column& wanted = schema.columns[column];
  if (wanted.own_type) return "text";
  if (!from_postgres) return type_for_kind(wanted);
  const std::string type = Encoding::of(wanted).portable_type;
  // json has no equality.
  return type == "json" && std::ranges::count(schema.key, column) != 0 ? "text" : type;
}

bool can_hold(const StoredColumn& stored, const Column& column, const std::string& default_type) {
  if (stored.base_type == default_type) return true;
  const TypeKind kind = column.type.kind;
  const bool whole = kind == TypeKind::kBoolean || kind == TypeKind::kInteger;
  if (is_textual(stored.wire)) return kind != TypeKind::kBinary;
  if (column.own_type) return false;
  switch (stored.wire) {
    case Wire::kBool: return whole;
    case Wire::kInt2:
    case Wire::kInt4:
    case Wire::kInt8:
      return whole ||
             (kind == TypeKind::kDecimal && column.type.precision > 0 && column.type.scale == 0);
    case Wire::kNumeric: return whole || kind == TypeKind::kDecimal;
    case Wire::kFloat4: return kind == TypeKind::kFloat;
    case Wire::kFloat8: return kind == TypeKind::kFloat || kind == TypeKind::kDouble;
    case Wire::kDate: return kind == TypeKind::kDate;
    case Wire::kTime: return kind == TypeKind::kTime;
    case Wire::kTimestamp:
    case Wire::kTimestampTz: return kind == TypeKind::kTimestamp || kind == TypeKind::kTimestampTz;
    case Wire::kBytea: return kind == TypeKind::kBinary || kind == TypeKind::kText;
    case Wire::kJson:
    case Wire::kJsonb: return kind == TypeKind::kJson || kind == TypeKind::kText;
    case Wire::kInterval:
      if (kind == TypeKind::kTime) return stored.modifier < 0;
      break;
    default: break;
  }
  return kind == TypeKind::kText && parses_losslessly(stored, default_type);
}

}  // namespace millrace::postgres::destination
