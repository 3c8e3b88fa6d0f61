#include "connectors/postgres/destination/refused_value.h"

namespace millrace::postgres::destination {
namespace {

// Why the server cannot read these values of one column; empty if it can.
std::string objection_to(Session& session, const Store& store, const RowSelection& rows,
                         std::size_t column) {
  const Rows values = store.encode(rows, {column});
  try {
    session.execute(fmt::format("SELECT count(v.c{}) FROM ({}) v", column, values.sql),
                    values.parameters);
    return "";
  } catch (const Refusal& refusal) {
    if (!refusal.is_about_values()) throw;
    return refusal.words();
  }
}

// A clash that gets this far is with an index that was made meanwhile. The next run will know it.
bool is_lasting(const Refusal& refusal) { return refusal.is_about_values() && !refusal.is_clash(); }

}  // namespace

void blame_values(Session& session, const Store& store, const RowSelection& rows,
                  const ColumnList& columns, const Refusal& refusal) {
  if (!is_lasting(refusal)) return;
  session.query("ROLLBACK");
  for (const std::size_t column : columns) {
    if (objection_to(session, store, rows, column).empty()) continue;
    std::vector<std::uint32_t> suspects = rows.indexes;
    while (suspects.size() > 1) {
      const auto middle = suspects.begin() + std::ssize(suspects) / 2;
      std::vector<std::uint32_t> half(suspects.begin(), middle);
      if (objection_to(session, store, {rows.rows, half}, column).empty())
        half.assign(middle, suspects.end());
      suspects = std::move(half);
    }
    store.refuse_value(rows.rows[suspects.front()], column,
                       objection_to(session, store, {rows.rows, suspects}, column));
  }
  blame_values(store.name(), refusal);
}

void blame_values(const TableName& table, const Refusal& refusal) {
  if (!is_lasting(refusal)) return;
  throw Error(Reason::kValueNotStorable,
              "the destination's table {} refuses a row that the source has: {}. Change the "
              "table, or leave the column out with exclude_columns; then run RESUME JOB.",
              table.qualified(), refusal.words());
}

}  // namespace millrace::postgres::destination
