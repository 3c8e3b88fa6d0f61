#include "support/postgres_tables.h"

#include <array>

#include "core/text.h"
#include "support/failure.h"

namespace millrace::harness {
namespace {

constexpr const char* kPlainOutput =
    "SET timezone = 'UTC'; SET datestyle = 'ISO'; SET intervalstyle = 'postgres'; "
    "SET extra_float_digits = 1; SET bytea_output = 'hex'";

// Each column with the type that it has once its domains are peeled off.
constexpr const char* kColumnsQuery = R"(
  WITH RECURSIVE peeled AS (
      SELECT attnum, attname, atttypid AS type, atttypmod AS modifier FROM pg_attribute
      WHERE attrelid = to_regclass({}) AND attnum > 0 AND NOT attisdropped
    UNION ALL
      SELECT attnum, attname, typbasetype, typtypmod FROM peeled JOIN pg_type t ON t.oid = type
      WHERE typtype = 'd')
  SELECT attname, CASE typcategory WHEN 'A' THEN 'array' ELSE typname END, modifier
  FROM peeled JOIN pg_type t ON t.oid = type WHERE typtype <> 'd' ORDER BY attnum)";

struct Reading {
  std::string_view type;
  Kind kind = Kind::kExact;
  std::string_view expression = "{}";
};

constexpr auto kReadings = std::to_array<Reading>({
    {"array", Kind::kJson, "to_json({})"},
    {"bool", Kind::kExact, "{}::bool::int"},
    {"bytea", Kind::kExact, "'X''' || encode({}, 'hex') || ''''"},
    {"float4", Kind::kFloat},
    {"float8", Kind::kDouble},
    {"numeric", Kind::kDecimal},
    {"timestamptz", Kind::kUtc},
});

Reading reading_of(std::string_view type) {
  for (const Reading& reading : kReadings) {
    if (reading.type == type) return reading;
  }
  return {};
}

std::string quoted_with_schema(const std::string& name) {
  const std::size_t dot = name.find('.');
  if (dot == std::string::npos) return "public." + quote(name);
  return quote(name.substr(0, dot)) + "." + quote(name.substr(dot + 1));
}

}  // namespace

std::vector<std::string> postgres_table_names(SqlClient& client) {
  std::vector<std::string> names;
  for (const Row& row :
       client.run("SELECT relname FROM pg_class WHERE relkind IN ('r', 'p') AND "
                  "NOT relispartition AND relnamespace = 'public'::regnamespace")) {
    names.push_back(row[0].value());
  }
  return names;
}

SourceTable read_postgres_table(SqlClient& client, const std::string& name,
                                const std::function<bool(const SourceColumn&)>& as_printed) {
  client.run(kPlainOutput);
  const std::string relation = quoted_with_schema(name);
  const std::string literal = quote(relation, '\'');

  SourceTable table;
  std::vector<std::string> expressions;
  for (const Row& row : client.run(fmt::format(kColumnsQuery, literal))) {
    const Reading reading = reading_of(row[1].value());
    table.columns.push_back(
        {row[0].value(), reading.kind, row[1].value(), std::stoi(row[2].value())});
    const std::string column = quote(row[0].value());
    expressions.push_back(as_printed && as_printed(table.columns.back())
                              ? column
                              : fmt::format(fmt::runtime(reading.expression), column));
  }
  if (table.columns.empty()) return table;
  // A partitioned table is copied with its partitions; a parent without its heirs.
  const bool partitioned =
      client.ask(fmt::format("SELECT relkind FROM pg_class WHERE oid = {}::regclass", literal)) ==
      "p";
  table.rows = client.run(
      fmt::format("SELECT {} FROM {} {}", join(expressions), partitioned ? "" : "ONLY", relation));
  return table;
}

}  // namespace millrace::harness
