#include "connectors/mysql/query/description.h"

#include "connectors/mysql/server.h"
#include "connectors/mysql/values/encoding.h"

namespace millrace::mysql_source {
namespace {

using Kind = remote::Comparand::Kind;

std::string where_table(const TableName& name) {
  return fmt::format("WHERE table_schema = {} AND table_name = {}", literal(name.schema),
                     literal(name.table));
}

// Some types cannot be decoded from the binlog, but the server prints them all.
void describe_for_select(QueryConnection& connection, const TableName& table,
                         const ColumnFacts& facts, Column& column) {
  const std::string labels = labels_query(facts, sql_name(table), sql_name(column.name));
  if (describe_type(facts, column,
                    labels.empty() ? QueryRows() : as_strings(connection.query(labels)))
          .empty()) {
    return;
  }
  const std::string plain = !can_skip_in_log(facts) ? facts.data_type
                            : facts.charset.empty() ? "longblob"
                                                    : "longtext";
  describe_type({plain, plain, "utf8mb4", "", facts.mariadb}, column);
  column.source_type = facts.column_type;
}

// The column's own collation may ignore case and trailing spaces, which only adds rows to an
// equality. Its character set must hold the constant, or the server refuses to compare.
void compare_as_text(const Encoding& encoding, remote::Comparand& column) {
  column.kind = Kind::kText;
  column.ordered = fmt::format("CAST(CONVERT({} USING utf8mb4) AS BINARY)", column.name);
  const std::string& charset = encoding.charset;
  const bool is_usual = charset.starts_with("utf8") || charset == "latin1";
  if (is_usual && !encoding.collation.empty()) column.indexed = column.name;
  column.indexed_needs_ascii = charset != "utf8mb4";
}

void compare_as_time(TypeKind type, remote::Comparand& column) {
  if (type == TypeKind::kTime) return;
  column.kind = type == TypeKind::kDate ? Kind::kDate : Kind::kTimestamp;
  if (type != TypeKind::kTimestampTz) return;
  // The servers differ over constants that a TIMESTAMP cannot hold.
  column.first_year = 1971;
  column.last_year = 2037;
}

// YEAR is left out: the server takes 24 for 2024.
remote::Comparand comparand_of(const Column& column, std::string_view data_type) {
  const Encoding encoding = Encoding::parse(column.encoding);
  const std::string name = sql_name(column.name);
  remote::Comparand made{.name = name, .ordered = name};
  switch (encoding.form) {
    case Form::kBits: made.ordered = fmt::format("CAST({} AS UNSIGNED)", name); [[fallthrough]];
    case Form::kSigned:
    case Form::kUnsigned:
    case Form::kDecimal:
      made.kind =
          column.type.kind == TypeKind::kDecimal ? remote::decimal_kind(column.type) : Kind::kExact;
      break;
    case Form::kReal:
    case Form::kRealWithoutNegativeZero:
      // Compared as it stands, a column with a declared scale would round the constant.
      made.ordered += " * 1e0";
      made.kind = Kind::kReal;
      break;
    case Form::kTemporal: compare_as_time(column.type.kind, made); break;
    case Form::kText:
    case Form::kTextLabels: compare_as_text(encoding, made); break;
    case Form::kBytes:
      if (data_type.ends_with("binary") || data_type.ends_with("blob")) made.kind = Kind::kBytes;
      break;
    case Form::kUuid: made.kind = Kind::kUuid; break;
    default: break;
  }
  return made;
}

}  // namespace

std::optional<remote::TableDescription> describe_columns(QueryConnection& connection, bool mariadb,
                                                         const TableName& name) {
  remote::TableDescription table{{.name = name}};
  for (const TextRow& row : connection.query(fmt::format(
           "SELECT table_schema, table_name, column_name, is_nullable, data_type, column_type, "
           "character_set_name, collation_name FROM information_schema.columns {} "
           "AND privileges LIKE '%select%' ORDER BY ordinal_position",
           where_table(name)))) {
    // The server may have ignored case.
    if (TableName{row.text(0), row.text(1)} != name) continue;
    const ColumnFacts facts{row.text(4), row.text(5), row.text(6), row.text(7), mariadb};
    Column& column = table.schema.columns.emplace_back(
        Column{.name = row.text(2), .nullable = row.text(3) == "YES"});
    describe_for_select(connection, name, facts, column);
    table.comparands.push_back(comparand_of(column, facts.data_type));
  }
  if (table.schema.columns.empty()) return std::nullopt;
  return table;
}

void add_primary_key(QueryConnection& connection, TableSchema& schema) {
  for (const TextRow& row :
       connection.query(fmt::format("SELECT column_name FROM information_schema.statistics {} "
                                    "AND index_name = 'PRIMARY' ORDER BY seq_in_index",
                                    where_table(schema.name)))) {
    if (const auto column = schema.find_column(row.text(0))) schema.key.push_back(*column);
  }
}

}  // namespace millrace::mysql_source
