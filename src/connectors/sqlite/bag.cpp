#include "connectors/sqlite/bag.h"

#include <cmath>

#include "core/text.h"
#include "platform/sqlite_rowid.h"

namespace millrace::embedded {
namespace {

constexpr std::uint64_t kFnvPrime = 0x100000001b3;
constexpr double kIntegerLimit = 0x1p63;

// SQLite takes 1.0 and 1 for equal, and may store one as the other.
ValueView as_integer_if_whole(ValueView value) {
  if (value.kind() != ValueKind::kReal) return value;
  const double real = value.as_real();
  const bool whole = real >= -kIntegerLimit && real < kIntegerLimit && std::trunc(real) == real;
  return whole ? ValueView::integer(static_cast<std::int64_t>(real)) : value;
}

// Fills `side.expected` with the values, hash and surplus of each row that the two tables do not
// have equally often. A row with a wrong hash is a wrong row: no delete would find it.
void tally_surplus(sqlite::Connection& connection, const FollowedTable& table,
                   const SideTables& side) {
  std::vector<std::string> names(table.schema.columns.size());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = fmt::format("c{}", i);
  drop_table(connection, side.expected);
  connection.execute(fmt::format(
      R"(CREATE TABLE {0} ({1}, hash, surplus);
         WITH _millrace_both ({1}, hash, n) AS (
           SELECT {2}, {3}, 1 FROM {4} UNION ALL SELECT {2}, {3}, -1 FROM {5})
         INSERT INTO {0} SELECT {1}, hash, sum(n) FROM _millrace_both
           GROUP BY hash, {1} HAVING sum(n) <> 0)",
      quote(side.expected), join(names), exact_columns(table.schema), kHashColumn,
      quote(table.target), quote(side.shadow)));
}

void repair_bag(sqlite::Connection& connection, const FollowedTable& table,
                const SideTables& side) {
  const TableSchema& schema = table.schema;
  const int width = static_cast<int>(schema.columns.size()) + 1;
  auto remove = connection.prepare(
      fmt::format("DELETE FROM {} WHERE {} = ({})", quote(table.target),
                  sqlite::rowid_name(schema.columns), equal_row_sql(table.target, schema)));
  auto add =
      connection.prepare(fmt::format("INSERT INTO {} ({}, {}) VALUES ({})", quote(table.target),
                                     column_list(schema), kHashColumn, placeholders(width)));
  auto rows = connection.prepare(
      fmt::format("SELECT * FROM {} ORDER BY surplus < 0", quote(side.expected)));
  while (rows.step()) {
    const std::int64_t surplus = rows.integer(width);
    sqlite::Statement& write = surplus > 0 ? remove : add;
    for (int i = 0; i < width; ++i) write.bind(i + 1, rows.column(i));
    for (std::int64_t left = std::abs(surplus); left > 0; --left) write.run();
  }
}

std::string abridged(ValueView value) {
  std::string text = to_display(value);
  if (text.size() <= Verdict::kSampleValueLengthMax) return text;
  text.resize(Verdict::kSampleValueLengthMax);
  while (!is_utf8(text)) text.pop_back();
  return text + "...";
}

}  // namespace

void RowHash::add_byte(std::uint8_t byte) { state_ = (state_ ^ byte) * kFnvPrime; }

void RowHash::add_word(std::uint64_t word) {
  for (int shift = 0; shift < 64; shift += 8) add_byte(static_cast<std::uint8_t>(word >> shift));
}

void RowHash::add(ValueView stored) {
  const std::uint64_t column = column_++;
  // So that a new last column of NULLs changes no hash.
  if (stored.is_null()) return;
  add_word(column);
  if (!stored.is_string()) return add_word(as_integer_if_whole(stored).as_integer());
  add_word(stored.as_string().size());
  for (const char byte : stored.as_string()) add_byte(static_cast<std::uint8_t>(byte));
}

void hash_rows(sqlite::Connection& connection, const std::string& name, const TableSchema& schema) {
  if (!declared_type_of(connection, name, kHashColumn)) {
    connection.execute(
        fmt::format("ALTER TABLE {} ADD COLUMN {} INTEGER", quote(name), kHashColumn));
  }
  // Sorting once is cheaper than moving every entry.
  for (const Index& index : indexes_of(connection, name)) {
    if (index.name.starts_with(kHashColumn)) connection.execute("DROP INDEX " + quote(index.name));
  }
  const std::string rowid = sqlite::rowid_name(schema.columns);
  const int width = static_cast<int>(schema.columns.size());
  auto set = connection.prepare(
      fmt::format("UPDATE {} SET {} = ? WHERE {} = ?", quote(name), kHashColumn, rowid));
  auto rows = connection.prepare(
      fmt::format("SELECT {}, {} FROM {} NOT INDEXED", column_list(schema), rowid, quote(name)));
  while (rows.step()) {
    RowHash hash;
    for (int i = 0; i < width; ++i) hash.add(rows.column(i));
    set.with(hash.value(), rows.integer(width)).run();
  }
  ensure_index(connection, name, "hash", std::string(kHashColumn));
}

std::string equal_row_sql(const std::string& name, const TableSchema& schema) {
  return fmt::format("SELECT {0} FROM {1} WHERE ({2}) IS ({3}) AND {4} IS ? ORDER BY {0} LIMIT 1",
                     sqlite::rowid_name(schema.columns), quote(name), exact_columns(schema),
                     placeholders(schema.columns.size()), kHashColumn);
}

Verdict compare_bags(sqlite::Connection& connection, const FollowedTable& table,
                     const SideTables& side) {
  tally_surplus(connection, table, side);
  Verdict verdict{.rows_checked = count_rows(connection, side.shadow)};
  const std::size_t width = table.schema.columns.size();
  for (auto rows = connection.prepare("SELECT * FROM " + quote(side.expected)); rows.step();) {
    const std::int64_t surplus = rows.integer(static_cast<int>(width) + 1);
    (surplus > 0 ? verdict.extra : verdict.missing) += std::abs(surplus);
    add_sample(verdict, rows, width);
  }
  if (table.is_being_repaired()) repair_bag(connection, table, side);
  return verdict;
}

void add_sample(Verdict& verdict, const sqlite::Statement& row, std::size_t width) {
  if (verdict.sample_keys.size() >= Verdict::kSamplesMax) return;
  std::vector<std::string> values(width);
  for (std::size_t i = 0; i < width; ++i) values[i] = abridged(row.column(static_cast<int>(i)));
  verdict.sample_keys.push_back(join(values));
}

}  // namespace millrace::embedded
