#include "connectors/sqlite/audit.h"

#include <algorithm>

#include "connectors/sqlite/bag.h"
#include "connectors/sqlite/row_writer.h"
#include "connectors/sqlite/target_table.h"
#include "core/text.h"
#include "platform/sqlite_types.h"

// In the SQL here, `t` is the table, `e` is `expected` and `v` is rows from the source.
namespace millrace::embedded {
namespace {

// Passes on full groups, then the rest one by one, so that two statements serve every count.
template <typename Sql, typename Run>
void in_groups(Database::Turn& turn, std::span<const std::uint32_t> indexes, std::size_t width,
               Sql sql, Run run) {
  for (const std::size_t size : {std::max<std::size_t>(kValuesPerStatement / width, 1), 1UL}) {
    if (indexes.size() < size) continue;
    sqlite::Statement& statement = turn.cached(sql(size));
    for (; indexes.size() >= size; indexes = indexes.subspan(size)) {
      run(statement, indexes.first(size));
    }
  }
}

}  // namespace

// They have no names of the table's, so a change of its columns leaves them alone.
std::string KeyedAudit::seen_columns() const {
  std::vector<std::string> names(table_.schema.key.size());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = fmt::format("k{}", i);
  return join(names);
}

std::string KeyedAudit::keys(std::string_view prefix) const {
  return join_each(table_.schema.key, ", ", [&](std::size_t i) {
    return fmt::format("{}{}", prefix, quote(table_.schema.columns[i].name));
  });
}

// Whether `t` differs from a row of these values. It does if an outer join found no row.
std::string KeyedAudit::differs(const std::vector<std::string>& values) const {
  std::string sql =
      fmt::format("({}) IS NOT ({})", exact_columns(table_.schema, "t."), join(values));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Column& column = table_.schema.columns[i];
    // Only these can hold both 1 and 1.0, which compare as equal.
    if (column.type.kind != TypeKind::kDecimal) continue;
    sql += fmt::format(" OR typeof(t.{}) <> typeof({})", quote(column.name), values[i]);
  }
  return '(' + sql + ')';
}

// Selects the place of each row that differs or is expected, and whether it differs.
std::string KeyedAudit::comparison_sql(std::size_t rows, bool with_expected) const {
  const TableSchema& schema = table_.schema;
  std::vector<std::string> values(schema.columns.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = fmt::format("v.column{}", i + 2);
  const std::string marks = placeholders(values.size());
  std::vector<std::string> tuples(rows);
  for (std::size_t i = 0; i < rows; ++i) tuples[i] = fmt::format("({},{})", i, marks);
  const std::string key = join_each(schema.key, ", ", [&](std::size_t i) { return values[i]; });
  const std::string expected = fmt::format(" OR EXISTS (SELECT 1 FROM {} e WHERE ({}) = ({}))",
                                           quote(side_.expected), keys("e."), key);
  return fmt::format(
      "SELECT v.column1, {0} FROM (VALUES {1}) v LEFT JOIN {2} t ON ({3}) = ({4}) WHERE {0}{5}",
      differs(values), join(tuples, ","), quote(table_.target), keys("t."), key,
      with_expected ? expected : "");
}

std::string KeyedAudit::wrong_rows() const {
  std::vector<std::string> values;
  values.reserve(table_.schema.columns.size());
  for (const Column& column : table_.schema.columns) values.push_back("+e." + quote(column.name));
  return fmt::format("FROM {} e LEFT JOIN {} t ON ({}) = ({}) WHERE {}", quote(side_.expected),
                     quote(table_.target), keys("t."), keys("+e."), differs(values));
}

std::string KeyedAudit::unseen() const {
  return fmt::format("FROM {} AS t WHERE NOT EXISTS (SELECT 1 FROM {} WHERE ({}) = ({}))",
                     quote(table_.target), quote(side_.seen), seen_columns(), keys("+t."));
}

void KeyedAudit::bind_key(sqlite::Statement& statement, int& parameter, RowView row) const {
  for (const std::size_t i : table_.schema.key) {
    statement.bind(++parameter, sqlite::stored_value(table_.schema.columns[i].type.kind, row[i]));
  }
}

bool KeyedAudit::expects_any() { return holds_rows(turn_.connection(), side_.expected); }

void KeyedAudit::see(const RowBatch& rows, Indexes indexes) {
  const std::size_t width = table_.schema.key.size();
  const auto sql = [&](std::size_t count) {
    return fmt::format("INSERT OR IGNORE INTO {} VALUES {}", quote(side_.seen),
                       join(std::vector(count, '(' + placeholders(width) + ')'), ","));
  };
  in_groups(turn_, indexes, width, sql, [&](sqlite::Statement& insert, Indexes group) {
    int parameter = 0;
    for (const std::uint32_t index : group) bind_key(insert, parameter, rows[index]);
    insert.run();
  });
}

void KeyedAudit::unsee(RowView row) {
  sqlite::Statement& remove =
      turn_.cached(fmt::format("DELETE FROM {} WHERE ({}) = ({})", quote(side_.seen),
                               seen_columns(), placeholders(table_.schema.key.size())));
  int parameter = 0;
  bind_key(remove, parameter, row);
  remove.run();
}

void KeyedAudit::begin() {
  const TableSchema& schema = table_.schema;
  const bool is_integer =
      schema.key.size() == 1 && schema.columns[schema.key.front()].type.kind == TypeKind::kInteger;
  // Row ids are much faster to search than an index.
  turn_.connection().execute(
      is_integer ? fmt::format("CREATE TABLE {} ({} INTEGER PRIMARY KEY)", quote(side_.seen),
                               seen_columns())
                 : fmt::format("CREATE TABLE {0} ({1}, PRIMARY KEY ({1})) WITHOUT ROWID",
                               quote(side_.seen), seen_columns()));
  make_empty_table(turn_.connection(), side_.expected, schema);
}

// A table that was made beforehand may have the key's columns in another order.
bool KeyedAudit::is_indexed_in_key_order() {
  if (table_.schema.key.size() == 1) return true;
  auto key =
      turn_.connection().prepare("SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk");
  key.with(table_.target);
  return std::ranges::all_of(table_.schema.key, [&](std::size_t i) {
    return key.step() && equals_ignoring_case(key.text(0), table_.schema.columns[i].name);
  });
}

// Most rows are in the table as they are, and in the same order. One scan is much faster than a
// search for each.
KeyedAudit::Indexes KeyedAudit::skip_equal(const RowBatch& rows, Indexes indexes) {
  const TableSchema& schema = table_.schema;
  sqlite::Statement& scan = turn_.cached(
      fmt::format("SELECT {0} FROM {1} WHERE ({2}) >= ({3}) ORDER BY {2}", column_list(schema),
                  quote(table_.target), keys(""), placeholders(schema.key.size())));
  const auto is_next = [&](std::uint32_t index) {
    if (!scan.step()) return false;
    for (std::size_t i = 0; i < rows.width(); ++i) {
      if (scan.column(static_cast<int>(i)) !=
          sqlite::stored_value(schema.columns[i].type.kind, rows.at(index, i)))
        return false;
    }
    return true;
  };
  int parameter = 0;
  bind_key(scan, parameter, rows[indexes.front()]);
  const auto other = std::ranges::find_if_not(indexes, is_next);
  scan.reset();
  return {other, indexes.end()};
}

std::set<std::size_t> KeyedAudit::compare(const RowSelection& selection) {
  see(selection.rows, selection.indexes);
  const std::vector<Column>& columns = table_.schema.columns;
  std::vector<std::uint32_t> wrong;
  std::vector<std::uint32_t> settled;
  const bool with_expected = expects_any();
  const auto sql = [&](std::size_t count) { return comparison_sql(count, with_expected); };
  const auto run = [&](sqlite::Statement& select, Indexes group) {
    int parameter = 0;
    for (const std::uint32_t index : group) {
      for (std::size_t i = 0; i < columns.size(); ++i) {
        select.bind(++parameter,
                    sqlite::stored_value(columns[i].type.kind, selection.rows.at(index, i)));
      }
    }
    while (select.step()) {
      (select.integer(1) != 0 ? wrong : settled).push_back(group[select.integer(0)]);
    }
  };
  Indexes rest = selection.indexes;
  if (!with_expected && !rest.empty() && is_indexed_in_key_order())
    rest = skip_equal(selection.rows, rest);
  in_groups(turn_, rest, columns.size(), sql, run);
  RowWriter expected(turn_, table_, side_.expected);
  if (!settled.empty()) expected.remove({selection.rows, settled});
  if (!wrong.empty()) expected.upsert({selection.rows, wrong});
  return expected.text_decimals();
}

void KeyedAudit::upserted(const RowSelection& selection) {
  see(selection.rows, selection.indexes);
  if (expects_any()) RowWriter(turn_, table_, side_.expected).remove(selection);
}

void KeyedAudit::removed(const RowSelection& selection) {
  for (const std::uint32_t index : selection.indexes) unsee(selection.rows[index]);
  RowWriter(turn_, table_, side_.expected).remove(selection);
}

void KeyedAudit::updated(RowView before, RowView after) {
  RowWriter expected(turn_, table_, side_.expected);
  RowBatch both(before.width());
  both.append_row(before);
  both.append_patched(before, after);
  if (both[0].pick(table_.schema.key) == both[1].pick(table_.schema.key)) {
    return expected.update(before, after);
  }
  unsee(before);
  if (RowWriter(turn_, table_, table_.target).contains(both[1])) {
    expected.remove({both, {0, 1}});
  } else {
    // The table lacked the row, and now lacks it under its new key.
    if (expected.contains(before)) expected.update(before, after);
    if (!expected.contains(both[1])) return;
  }
  see(both, std::vector<std::uint32_t>{1});
}

void KeyedAudit::truncated() {
  turn_.connection().execute(
      fmt::format("DELETE FROM {}; DELETE FROM {}", quote(side_.seen), quote(side_.expected)));
}

void KeyedAudit::removing(const RowCondition& condition) {
  for (const std::string& name : {table_.target, side_.expected}) {
    condition.run(turn_.connection(),
                  fmt::format("DELETE FROM {} WHERE ({}) IN (SELECT {} FROM {}", quote(side_.seen),
                              seen_columns(), keys("+"), quote(name)),
                  ")");
  }
  condition.run(turn_.connection(), "DELETE FROM " + quote(side_.expected));
}

Verdict KeyedAudit::finish() {
  sqlite::Connection& connection = turn_.connection();
  const TableSchema& schema = table_.schema;
  Verdict verdict{.rows_checked = count_rows(connection, side_.seen)};
  auto wrong =
      connection.prepare(fmt::format("SELECT {}, t.{} IS NULL {}", keys("e."),
                                     quote(schema.columns[schema.key[0]].name), wrong_rows()));
  while (wrong.step()) {
    const bool missing = wrong.integer(static_cast<int>(schema.key.size())) != 0;
    ++(missing ? verdict.missing : verdict.different);
    add_sample(verdict, wrong, schema.key.size());
  }
  if (count_rows(connection, table_.target) != verdict.rows_checked - verdict.missing) {
    auto extra = connection.prepare(fmt::format("SELECT {} {}", keys("t."), unseen()));
    for (; extra.step(); ++verdict.extra) add_sample(verdict, extra, schema.key.size());
  }
  if (table_.is_being_repaired()) repair(verdict);
  return verdict;
}

void KeyedAudit::repair(const Verdict& verdict) {
  if (verdict.extra > 0) turn_.connection().execute("DELETE " + unseen());
  if (verdict.missing + verdict.different == 0) return;
  const TableSchema& schema = table_.schema;
  turn_.connection().execute(fmt::format(
      "INSERT INTO {} AS stored ({}) SELECT {} {} {}", quote(table_.target), column_list(schema),
      column_list(schema, "e."), wrong_rows(), overwrite_clause(schema)));
}

}  // namespace millrace::embedded
