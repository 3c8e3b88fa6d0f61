#include "connectors/sqlite/row_writer.h"

#include <algorithm>
#include <vector>

#include "connectors/sqlite/target_table.h"
#include "core/text.h"
#include "platform/sqlite_types.h"

namespace millrace::embedded {
namespace {

// A statement of many rows opens the table once. Beyond this many values there is no more to gain.
constexpr std::size_t kValuesPerStatement = 500;

}  // namespace

void RowWriter::bind(sqlite::Statement& statement, int parameter, RowView row, std::size_t column) {
  const TypeKind kind = table_.schema.columns[column].type.kind;
  const ValueView stored = sqlite::stored_value(kind, row[column]);
  if (kind == TypeKind::kDecimal && stored.is_string()) text_decimals_.insert(column);
  statement.bind(parameter, stored);
}

void RowWriter::bind_key(sqlite::Statement& statement, int first_parameter, RowView row) {
  for (const std::size_t column : table_.schema.key)
    bind(statement, first_parameter++, row, column);
}

std::string RowWriter::key_condition() const {
  return join_each(table_.schema.key, " AND ", [&](std::size_t column) {
    return quote(table_.schema.columns[column].name) + " = ?";
  });
}

std::string RowWriter::upsert_sql(std::size_t rows) const {
  const TableSchema& schema = table_.schema;
  std::vector<std::string> names;
  std::vector<std::string> assignments;
  for (std::size_t column = 0; column < schema.columns.size(); ++column) {
    const std::string& name = names.emplace_back(quote(schema.columns[column].name));
    if (std::ranges::count(schema.key, column) == 0) {
      assignments.push_back(fmt::format("{0} = excluded.{0}", name));
    }
  }
  const std::string row = '(' + join(std::vector<std::string>(names.size(), "?"), ",") + ')';
  // Not REPLACE, which would delete other rows to satisfy a unique index that a user has added.
  // The alias keeps a table named "excluded" apart from the new row.
  return fmt::format("INSERT OR FAIL INTO {} AS stored ({}) VALUES {} ON CONFLICT ({}) DO {}",
                     quote(table_.target), join(names), join(std::vector(rows, row), ","),
                     key_list(schema),
                     assignments.empty() ? "NOTHING" : "UPDATE SET " + join(assignments));
}

void RowWriter::run_upsert(sqlite::Statement& statement, const RowSelection& selection,
                           std::size_t first, std::size_t count) {
  int parameter = 0;
  for (std::size_t i = first; i < first + count; ++i) {
    const RowView row = selection.rows[selection.indexes[i]];
    for (std::size_t column = 0; column < row.width(); ++column) {
      bind(statement, ++parameter, row, column);
    }
  }
  statement.run();
}

void RowWriter::upsert(const RowSelection& selection) {
  const std::size_t total = selection.indexes.size();
  const std::size_t group = kValuesPerStatement / selection.rows.width();
  std::size_t done = 0;
  if (group > 1 && total >= group) {
    sqlite::Statement& many = turn_.cached(upsert_sql(group));
    try {
      for (; done + group <= total; done += group) run_upsert(many, selection, done, group);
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
      turn_.cached(fmt::format("DELETE FROM {} WHERE {}", quote(table_.target), key_condition()));
  for (const std::uint32_t index : selection.indexes) {
    bind_key(statement, 1, selection.rows[index]);
    statement.run();
  }
}

void RowWriter::update(RowView before, RowView after) {
  if (before.pick(table_.schema.key) != after.pick(table_.schema.key)) {
    // A table that was merged into may have a row of its own at the new key.
    sqlite::Statement& make_room = turn_.cached(fmt::format(
        "DELETE FROM {0} WHERE {1} AND NOT ({1})", quote(table_.target), key_condition()));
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
      fmt::format("UPDATE {} SET {} WHERE {}", quote(table_.target), assignments, key_condition()));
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
      turn_.cached(fmt::format("SELECT 1 FROM {} WHERE {}", quote(table_.target), key_condition()));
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
              "the table {} cannot hold the row with the key ({}): {}. Remove the constraint or "
              "leave the column out, then resume the job.",
              table_.target, key, error.what());
}

}  // namespace millrace::embedded
