#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/value.h"

namespace millrace {

// A column's type, free of any dialect. Each kind says how its values travel in a RowBatch.
enum class TypeKind : std::uint8_t {
  kBoolean,      // integer, 0 or 1
  kInteger,      // integer
  kDecimal,      // text: plain digits, or NaN or an infinity
  kFloat,        // real, widened from 32 bits
  kDouble,       // real
  kDate,         // ISO text
  kTime,         // ISO text, with no trailing zero in the fraction
  kTimestamp,    // the same, with a space between date and time
  kTimestampTz,  // the same, in UTC
  kBinary,       // bytes
  kJson,         // text
  kText,         // text
};

std::string_view to_string(TypeKind kind);

struct ColumnType {
  TypeKind kind = TypeKind::kText;
  int precision = 0;  // a decimal's digits or an integer's bits; 0 when not declared
  int scale = 0;
  bool operator==(const ColumnType&) const = default;
};

struct Column {
  std::string name;
  ColumnType type;
  int number = 0;  // the source's own number for it; orders the columns
  bool nullable = true;
  std::string source_type;  // as the source spells it
  std::string encoding;     // for the source's connector alone: how to decode the values
  std::string version;      // for the source's connector alone: changes with the definition
  // For the source's connector alone: its value in rows that are older than the column.
  std::optional<std::string> missing_value;
  // Set when the job stores it as text: the type that the source has.
  std::optional<ColumnType> own_type;
  bool operator==(const Column&) const = default;
  // Whether the source's values are days with no zone, with or without a time.
  bool has_local_date() const {
    const TypeKind kind = own_type.value_or(type).kind;
    return kind == TypeKind::kDate || kind == TypeKind::kTimestamp;
  }
};

struct TableName {
  std::string schema;  // a PostgreSQL schema or a MySQL database
  std::string table;
  auto operator<=>(const TableName&) const = default;
  std::string qualified() const { return schema + '.' + table; }
};

// A condition on one column: a list of values, or else a range. Only numbers, dates and timestamps
// have ranges, whose ends are finite and within the years 1 to 9999.
struct Bound {
  std::string column;
  std::vector<Value> among;   // may hold NULL
  std::optional<Value> from;  // included
  std::optional<Value> to;    // not included
  bool takes_null = false;    // of a range
  bool operator==(const Bound&) const = default;
};

// A foreign key whose actions change this table's rows with no word in the log.
struct Cascade {
  std::vector<std::string> columns;
  TableName parent;
  std::vector<std::string> parent_columns;
  bool on_delete = false;
  bool on_update = false;
  bool operator==(const Cascade&) const = default;
};

// A part of a table that holds rows and can be read alone.
struct Partition {
  std::string id;
  TableName name;
  std::string version;  // changes when it is detached and attached again
  std::string storage;  // changes when it is rewritten or emptied
  // Its rows, and no others, meet all of these. Empty if that cannot be said.
  std::vector<Bound> bounds;
  std::string details;  // for the source's connector alone
  bool operator==(const Partition&) const = default;
};

inline constexpr std::string_view kNotInLog = "-";

struct TableSchema {
  TableName name;
  std::string id;                // the source's identity for the table, where it has one
  std::string storage;           // changes when the table is rewritten or emptied
  std::vector<Column> columns;   // those followed, in the order that rows have them
  std::vector<Column> left_out;  // those in the log that the job does not follow
  std::vector<std::size_t> key;  // indexes into `columns`; empty if it is a bag of rows
  bool partitioned = false;
  std::vector<Partition> partitions;
  std::vector<Cascade> cascades;
  // Changes if the log has stopped carrying the table, even for a while; kNotInLog while it does
  // not. Empty where it always does.
  std::string membership;
  std::string details;  // for the source's connector alone
  // For the source's connector alone: equal exactly while a read of the table has this shape.
  std::string signature;

  bool operator==(const TableSchema&) const = default;
  std::optional<std::size_t> find_column(std::string_view column) const;
  // Followed and left-out columns together, in the source's order.
  std::vector<const Column*> source_columns() const;
  // Followed or left out; null if there is none.
  const Column* source_column(std::string_view column) const;
  // As the source has it: no column is left out or stored as text.
  TableSchema unprojected() const;
};

}  // namespace millrace
