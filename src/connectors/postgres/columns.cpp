#include "connectors/postgres/columns.h"

#include <set>
#include <utility>

#include "connectors/postgres/type_catalog.h"
#include "core/text.h"

namespace millrace::postgres {
namespace {

// The fingerprint digests every field that `read_definitions` reads. There is none for a table
// with a type that is not built in: such a type can change while its columns stay as they are.
constexpr std::string_view kFingerprintsSql = R"(
    SELECT attrelid, CASE WHEN max(atttypid) < 10000 THEN encode(sha256(convert_to(string_agg(
             ROW(attname, attnum, attnotnull, atttypid, atttypmod, xmin, attgenerated)::text, ''
             ORDER BY attnum), 'UTF8')), 'hex') END
    FROM pg_attribute WHERE attrelid = ANY ({}) AND attnum > 0 AND NOT attisdropped
    GROUP BY attrelid)";

Column describe_column(const TextRow& row, const TypeCatalog& types) {
  const auto oid = static_cast<std::uint32_t>(row.integer(4));
  const auto modifier = static_cast<std::int32_t>(row.integer(5));
  std::string version = row.text(7);
  for (const std::string& word : types.spelling(oid)) version += ' ' + word;
  for (const std::string& word : types.labels(oid)) version += ' ' + word;
  return {
      .name = row.text(1),
      .type = types.column_type(oid, modifier),
      .number = static_cast<int>(row.integer(2)),
      .nullable = !row.flag(3),
      .source_type = row.text(6),
      .encoding = Encoding{oid, modifier, types.shape(oid), types.portable_type(oid, row.text(6))}
                      .to_string(),
      .version = std::move(version)};
}

std::map<std::string, SourceColumns> read_definitions(Connection& connection,
                                                      const std::string& oid_list,
                                                      bool logs_generated_columns) {
  const TextRows rows = connection.query(fmt::format(R"(
      SELECT attrelid, attname, attnum, attnotnull, atttypid, atttypmod,
             format_type(atttypid, atttypmod), xmin, attgenerated
      FROM pg_attribute WHERE attrelid = ANY ('{{{}}}') AND attnum > 0 AND NOT attisdropped
      ORDER BY attrelid, attnum)",
                                                     oid_list));
  std::set<std::uint32_t> used;
  for (const TextRow& row : rows) used.insert(row.integer(4));
  const TypeCatalog types(connection, std::move(used));
  std::map<std::string, SourceColumns> tables;
  for (const TextRow& row : rows) {
    SourceColumns& table = tables[row.text(0)];
    if (row.text(8).empty() || (row.text(8) == "s" && logs_generated_columns)) {
      table.columns.push_back(describe_column(row, types));
    } else {
      table.unlogged.push_back(row.text(1));
    }
  }
  return tables;
}

}  // namespace

ColumnsById describe_columns(Connection& connection, const std::string& oids, int server_version,
                             bool logs_generated_columns) {
  ColumnsById described;
  std::map<std::string, std::string> unknown;  // with its fingerprint, if it has one
  for (const TextRow& row : connection.query(fmt::format(kFingerprintsSql, oids))) {
    const std::string fingerprint =
        row.is_null(1)
            ? ""
            : fmt::format("postgres {} {} {}", server_version, logs_generated_columns, row.text(1));
    if (auto known = source_columns().find(fingerprint)) {
      described[row.text(0)] = std::move(known);
    } else {
      unknown[row.text(0)] = fingerprint;
    }
  }
  if (unknown.empty()) return described;
  const std::string list = join_each(unknown, ",", [](const auto& table) { return table.first; });
  for (auto& [id, table] : read_definitions(connection, list, logs_generated_columns)) {
    described[id] = std::make_shared<const SourceColumns>(std::move(table));
    if (!unknown.at(id).empty()) remember_columns(unknown.at(id), described[id]);
  }
  return described;
}

}  // namespace millrace::postgres
