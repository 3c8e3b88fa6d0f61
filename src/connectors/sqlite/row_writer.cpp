#include "connectors/sqlite/row_writer.h"

#include <sqlite3.h>

#include <algorithm>
#include <vector>

#include "connectors/sqlite/bag.h"
#include "connectors/sqlite/target_table.h"
#include "core/text.h"
#include "platform/sqlite_rowid.h"
#include "platform/sqlite_types.h"

namespace millrace::embedded {

std::string overwrite_clause(const TableSchema& schema) {
  std::vector<std::string> assignments;
  for (std::size_t column = 0; column < schema.columns.size(); ++column) {
    if (std::ranges::count(schema.key, column) != 0) continue;
    assignments.push_back(fmt::format("{0} = excluded.{0}", quote(schema.columns[column].name)));
  }
  // Not REPLACE, which would delete other rows to satisfy a unique index that a user has added.
  return fmt::format("ON CONFLICT ({}) DO {}", key_list(schema),
                     assignments.empty() ? "NOTHING" : "UPDATE SET " + join(assignments));
}

[[gnu::always_inline]] inline ValueView RowWriter::bind(sqlite::Statement& statement, int parameter,
                                                        RowView row, std::size_t column) {
  const TypeKind kind = table_.schema.columns[column].type.kind;
  const ValueView stored = sqlite::stored_value(kind, row[column]);
  if (kind == TypeKind::kDecimal && stored.is_string()) text_decimals_.insert(column);
  statement.bind(parameter, stored);
  return stored;
}

int RowWriter::bind_row(sqlite::Statement& statement, int parameter, RowView row) {
  const bool is_bag = table_.is_bag();
  RowHash hash;
  for (std::size_t column = 0; column < row.width(); ++column) {
    const ValueView stored = bind(statement, parameter++, row, column);
    if (is_bag) hash.add(stored);
  }
  if (is_bag) statement.bind(parameter++, hash.value());
  return parameter;
}

void RowWriter::bind_key(sqlite::Statement& statement, int first_parameter, RowView row) {
  if (table_.is_bag()) bind_row(statement, first_parameter, row);
  for (const std::size_t column : table_.schema.key)
    bind(statement, first_parameter++, row, column);
}

std::string RowWriter::key_condition() const {
  if (table_.is_bag()) {
    return fmt::format("{} = ({})", sqlite::rowid_name(table_.schema.columns),
                       equal_row_sql(name_, table_.schema));
  }
  return join_each(table_.schema.key, " AND ", [&](std::size_t column) {
    return quote(table_.schema.columns[column].name) + " = ?";
  });
}

std::string RowWriter::upsert_sql(std::size_t rows) const {
  const TableSchema& schema = table_.schema;
  const bool is_bag = table_.is_bag();
  const std::string row = '(' + placeholders(schema.columns.size() + (is_bag ? 1 : 0)) + ')';
  // The alias keeps a table named "excluded" apart from the new row.
  return fmt::format("INSERT OR FAIL INTO {} AS stored ({}{}) VALUES {} {}", quote(name_),
                     column_list(schema), is_bag ? fmt::format(", {}", kHashColumn) : "",
                     join(std::vector(rows, row), ","), is_bag ? "" : overwrite_clause(schema));
}

void RowWriter::run_upsert(sqlite::Statement& statement, const RowSelection& selection,
                           std::size_t first, std::size_t count) {
  int parameter = 1;
  for (std::size_t i = first; i < first + count; ++i) {
    parameter = bind_row(statement, parameter, selection.rows[selection.indexes[i]]);
  }
  statement.run();
}

// The row id that SQLite would give the next row, if the key is the row id.
std::optional<std::int64_t> RowWriter::next_key() {
  const TableSchema& schema = table_.schema;
  if (schema.key.size() != 1 || schema.columns.size() == 1) return std::nullopt;
  const std::string& key = schema.columns[schema.key.front()].name;
  int is_primary = 0;
  int skips_old_ids = 0;
  sqlite3_table_column_metadata(turn_.connection().handle(), "main", name_.c_str(), key.c_str(),
                                nullptr, nullptr, nullptr, &is_primary, &skips_old_ids);
  if (is_primary == 0 || skips_old_ids != 0) return std::nullopt;
  // Any other primary key has an index.
  sqlite::Statement& highest = turn_.cached(
      fmt::format("SELECT coalesce((SELECT max({}) FROM {}), 0) "
                  "WHERE NOT EXISTS (SELECT 1 FROM pragma_index_list(?) WHERE origin = 'pk')",
                  quote(key), quote(name_)));
  const std::int64_t last = highest.with(name_).step() ? highest.integer(0) : INT64_MAX;
  highest.reset();
  return last < INT64_MAX ? std::optional(last + 1) : std::nullopt;
}

// Says whether the rows' keys count up from `next`, and moves that past them.
bool RowWriter::counts_up(const RowSelection& selection, std::size_t first, std::size_t count,
                          std::optional<std::int64_t>& next) const {
  bool all = true;
  for (std::size_t i = first; next && i < first + count; ++i) {
    const ValueView key = selection.rows.at(selection.indexes[i], table_.schema.key.front());
    all = all && key.as_integer() == *next;
    if (key.kind() != ValueKind::kInteger || key.as_integer() == INT64_MAX) {
      next.reset();
    } else {
      next = std::max(*next, key.as_integer() + 1);
    }
  }
  return all && next;
}

std::string RowWriter::append_sql(std::size_t rows) const {
  std::vector<Column> columns = table_.schema.columns;
  columns.erase(columns.begin() + static_cast<std::ptrdiff_t>(table_.schema.key.front()));
  return fmt::format("INSERT OR FAIL INTO {} ({}) VALUES {}", quote(name_),
                     column_list({.columns = columns}),
                     join(std::vector(rows, '(' + placeholders(columns.size()) + ')'), ","));
}

void RowWriter::run_append(sqlite::Statement& statement, const RowSelection& selection,
                           std::size_t first, std::size_t count) {
  const std::size_t key = table_.schema.key.front();
  int parameter = 1;
  for (std::size_t i = first; i < first + count; ++i) {
    const RowView row = selection.rows[selection.indexes[i]];
    for (std::size_t column = 0; column < row.width(); ++column) {
      if (column != key) bind(statement, parameter++, row, column);
    }
  }
  const std::int64_t first_key = selection.rows.at(selection.indexes[first], key).as_integer();
  turn_.observer().append(first_key, count, [&] { statement.run(); });
  if (ValueView::integer(sqlite3_last_insert_rowid(turn_.connection().handle())) !=
      selection.rows.at(selection.indexes[first + count - 1], key)) {
    throw Error(Reason::kInternal, "SQLite gave a row of {} an unexpected key.", table_.target);
  }
}

void RowWriter::upsert(const RowSelection& selection) {
  const std::size_t total = selection.indexes.size();
  const std::size_t group = kValuesPerStatement / selection.rows.width();
  std::size_t done = 0;
  if (group > 1 && total >= group) {
    // Given a key, SQLite searches for it from the root, even at the table's end. So serial keys
    // are left for it to choose.
    std::optional<std::int64_t> next = next_key();
    sqlite::Statement* append = next ? &turn_.cached(append_sql(group)) : nullptr;
    sqlite::Statement& many = turn_.cached(upsert_sql(group));
    try {
      for (; done + group <= total; done += group) {
        if (append != nullptr && counts_up(selection, done, group, next)) {
          run_append(*append, selection, done, group);
        } else {
          run_upsert(many, selection, done, group);
        }
      }
    } catch (const Error& error) {
      // One by one, below, shows which row it was.
      if (error.reason() != Reason::kValueNotStorable) throw;
    }
  }
  if (done == total) return;
  sqlite::Statement& one = turn_.cached(upsert_sql(1));
  try {
    for (; done < total; ++done) run_upsert(one, selection, done, 1);
  } catch (const Error& error) {
    rethrow_naming(selection.rows[selection.indexes[done]], error);
  }
}

void RowWriter::remove(const RowSelection& selection) {
  sqlite::Statement& statement =
      turn_.cached(fmt::format("DELETE FROM {} WHERE {}", quote(name_), key_condition()));
  for (const std::uint32_t index : selection.indexes) {
    bind_key(statement, 1, selection.rows[index]);
    statement.run();
  }
}

void RowWriter::update(RowView before, RowView after) {
  if (before.pick(table_.schema.key) != after.pick(table_.schema.key)) {
    if (!contains(before)) return;
    // A table that was merged into may have a row of its own at the new key.
    sqlite::Statement& make_room = turn_.cached(
        fmt::format("DELETE FROM {0} WHERE {1} AND NOT ({1})", quote(name_), key_condition()));
    bind_key(make_room, 1, after);
    bind_key(make_room, 1 + static_cast<int>(table_.schema.key.size()), before);
    make_room.run();
  }
  std::vector<std::size_t> given;
  for (std::size_t column = 0; column < after.width(); ++column) {
    if (!after[column].is_absent()) given.push_back(column);
  }
  const std::string assignments = join_each(given, ", ", [&](std::size_t column) {
    return quote(table_.schema.columns[column].name) + " = ?";
  });
  sqlite::Statement& statement = turn_.cached(
      fmt::format("UPDATE {} SET {} WHERE {}", quote(name_), assignments, key_condition()));
  try {
    int parameter = 1;
    for (const std::size_t column : given) bind(statement, parameter++, after, column);
    bind_key(statement, parameter, before);
    statement.run();
  } catch (const Error& error) {
    rethrow_naming(after, error);
  }
}

bool RowWriter::contains(RowView row) {
  sqlite::Statement& statement =
      turn_.cached(fmt::format("SELECT 1 FROM {} WHERE {}", quote(name_), key_condition()));
  bind_key(statement, 1, row);
  const bool found = statement.step();
  statement.reset();
  return found;
}

void RowWriter::rethrow_naming(RowView row, const Error& error) const {
  if (error.reason() != Reason::kValueNotStorable) throw;
  const std::string key = join_each(table_.schema.key, ", ",
                                    [&](std::size_t column) { return to_display(row[column]); });
  throw Error(Reason::kValueNotStorable,
              "the table {} cannot hold {}: {}. Remove the constraint or "
              "leave the column out, then resume the job.",
              table_.target,
              table_.is_bag() ? "a row" : fmt::format("the row with the key ({})", key),
              error.what());
}

}  // namespace millrace::embedded
