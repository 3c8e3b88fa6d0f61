#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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
  bool operator==(const Column&) const = default;
};

struct TableName {
  std::string schema;  // a PostgreSQL schema or a MySQL database
  std::string table;
  auto operator<=>(const TableName&) const = default;
  std::string qualified() const { return schema + '.' + table; }
};

// A part of a table that holds rows and can be read alone.
struct Partition {
  std::string id;
  TableName name;
  std::string version;  // changes when it is detached and attached again
  std::string storage;  // changes when it is rewritten or emptied
  bool operator==(const Partition&) const = default;
};

struct TableSchema {
  TableName name;
  std::string id;                // the source's identity for the table, where it has one
  std::string storage;           // changes when the table is rewritten or emptied
  std::vector<Column> columns;   // those followed, in the order that rows have them
  std::vector<Column> left_out;  // those in the log that the job does not follow
  std::vector<std::size_t> key;  // indexes into `columns`
  bool partitioned = false;
  std::vector<Partition> partitions;
  // For the source's connector alone: equal exactly while a read of the table has this shape.
  std::string signature;

  bool operator==(const TableSchema&) const = default;
  std::optional<std::size_t> find_column(std::string_view column) const;
  // Followed and left-out columns together, in the source's order.
  std::vector<const Column*> source_columns() const;
};

}  // namespace millrace
