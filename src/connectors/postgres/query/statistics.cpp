#include "connectors/postgres/query/statistics.h"

#include <algorithm>
#include <cmath>

#include "connectors/postgres/catalog.h"
#include "connectors/remote/source_statistics.h"

namespace millrace::postgres {
namespace {

// The table, then its partitions that hold rows. pg_partition_tree would wait for their locks.
constexpr std::string_view kStorageSql = R"(
    WITH RECURSIVE tree AS (
      SELECT c.oid, c.relkind, 0 AS depth FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE nspname = {}::text AND relname = {}::text
      UNION ALL
      SELECT c.oid, c.relkind, depth + 1 FROM tree JOIN pg_inherits ON inhparent = tree.oid
      JOIN pg_class c ON c.oid = inhrelid WHERE tree.relkind = 'p')
    SELECT oid, c.relkind, reltuples::bigint, relpages::bigint * current_setting('block_size')::int
    FROM tree JOIN pg_class c USING (oid) WHERE depth = 0 OR c.relkind = 'r' ORDER BY depth)";

// The histogram leaves out the most common values, so the bounds are sought in both.
constexpr std::string_view kColumnStatisticsSql = R"(
    SELECT attname, null_frac, n_distinct, CASE WHEN attname IN ({}) THEN histogram_bounds::text END,
           CASE WHEN attname IN ({}) THEN most_common_vals::text END
    FROM pg_stats WHERE schemaname = {}::text AND tablename = {}::text AND inherited = {})";

// Those that the server orders as their stored forms are ordered.
bool has_usable_bounds(const Column& column) {
  using enum TypeKind;
  const TypeKind kind = column.type.kind;
  return kind == kInteger || kind == kDecimal || kind == kFloat || kind == kDouble ||
         kind == kDate || kind == kTimestamp || kind == kTimestampTz;
}

// Of an array of numbers or times. No element has a comma or needs an escape.
std::vector<std::string_view> elements_of(std::string_view array) {
  if (array.size() <= 2) return {};
  std::vector<std::string_view> elements = split_unquoted(array.substr(1, array.size() - 2), ',');
  for (std::string_view& element : elements) {
    if (element.starts_with('"')) element = element.substr(1, element.size() - 2);
  }
  return elements;
}

void set_number_bounds(ColumnStatistics& column, const std::vector<std::string_view>& values) {
  std::vector<double> numbers;
  for (const std::string_view value : values) {
    const auto number = parse_number<double>(value);
    if (number && std::isfinite(*number)) numbers.push_back(*number);
  }
  if (numbers.empty()) return;
  const auto as_value = [](double number) {
    const bool whole = std::trunc(number) == number && std::abs(number) < 0x1p63;
    return whole ? Value::integer(static_cast<std::int64_t>(number)) : Value::real(number);
  };
  column.min = as_value(std::ranges::min(numbers));
  column.max = as_value(std::ranges::max(numbers));
}

// Sessions are in UTC, and the stored form has no offset.
std::vector<std::string> times_of(const std::vector<std::string_view>& values) {
  std::vector<std::string> times;
  for (std::string_view value : values) {
    if (value.ends_with("+00")) value.remove_suffix(3);
    if (!value.ends_with("infinity") && !value.ends_with("BC")) times.emplace_back(value);
  }
  std::ranges::sort(times);
  return times;
}

// The histogram's buckets hold as many rows each, so they serve as a copy's chunks do.
void set_time_bounds(TableStatistics& table, std::size_t place, std::vector<std::string> times) {
  if (times.empty()) return;
  ColumnStatistics& column = table.columns[place];
  column.min = Value::text(times.front());
  column.max = Value::text(times.back());
  if (place != table.time_column) return;
  if (times.size() == 1) times.push_back(times.front());
  const double rows = static_cast<double>(table.rows) * (1 - column.null_share.value_or(0));
  const auto each =
      static_cast<std::int64_t>(std::ceil(rows / static_cast<double>(times.size() - 1)));
  for (std::size_t i = 1; i < times.size(); ++i) {
    table.time_spans.push_back({times[i - 1], times[i], each});
  }
}

void add_column(TableStatistics& table, const TableSchema& schema, const TextRow& row) {
  const auto place = schema.find_column(row.text(0));
  if (!place) return;
  ColumnStatistics& column = table.columns[*place];
  column.null_share = parse_number<double>(row.text(1));
  // A negative figure is a share of the rows, and 0 says nothing.
  if (const double distinct = parse_number<double>(row.text(2)).value_or(0); distinct != 0) {
    column.distinct = distinct > 0 ? distinct : -distinct * static_cast<double>(table.rows);
  }
  const std::string histogram = row.text(3);
  const std::string common = row.text(4);
  std::vector<std::string_view> values = elements_of(histogram);
  std::ranges::copy(elements_of(common), std::back_inserter(values));
  const TypeKind kind = schema.columns[*place].type.kind;
  if (kind == TypeKind::kDate || kind == TypeKind::kTimestamp || kind == TypeKind::kTimestampTz) {
    set_time_bounds(table, *place, times_of(values));
  } else {
    set_number_bounds(column, values);
  }
}

// Nothing if no part of it has been analysed or vacuumed, which leaves reltuples at -1.
std::optional<TableSize> analysed_size(Connection& connection, const TextRows& parts) {
  if (std::ranges::none_of(parts, [](const TextRow& part) { return part.integer(2) >= 0; }))
    return std::nullopt;
  const TextRow& table = parts.front();
  const std::string kind = table.text(1);
  if (kind == "v") return std::nullopt;
  if (kind != "r" && kind != "p") return TableSize{table.integer(2), table.integer(3)};
  TableSchema storage{.id = table.text(0)};
  for (std::size_t i = 1; i < parts.size(); ++i) storage.partitions.push_back({parts[i].text(0)});
  return estimate_sizes(connection, {&storage}).at(0);
}

}  // namespace

StatisticsPtr read_statistics(Connection& connection, const TableSchema& schema) {
  const std::string schema_name = literal(schema.name.schema);
  const std::string table_name = literal(schema.name.table);
  const TextRows parts = connection.query(fmt::format(kStorageSql, schema_name, table_name));
  const std::optional<TableSize> size = analysed_size(connection, parts);
  if (!size) return unknown_statistics();
  TableStatistics statistics = remote::estimated_statistics(schema, *size);
  std::string bounded = "NULL";
  for (const Column& column : schema.columns) {
    if (has_usable_bounds(column)) bounded += ", " + literal(column.name);
  }
  for (const TextRow& row :
       connection.query(fmt::format(kColumnStatisticsSql, bounded, bounded, schema_name, table_name,
                                    parts.front().text(1) == "p"))) {
    add_column(statistics, schema, row);
  }
  return std::make_shared<const TableStatistics>(std::move(statistics));
}

}  // namespace millrace::postgres
