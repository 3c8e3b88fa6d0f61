#include "connectors/postgres/destination/row_writer.h"

#include <algorithm>
#include <map>

#include "connectors/postgres/destination/copy_in.h"
#include "connectors/postgres/destination/refused_value.h"
#include "core/text.h"

namespace millrace::postgres::destination {
namespace {

// Two chunks that clash with each other wait for each other.
bool may_be_clash(const Refusal& refusal) {
  return refusal.is_clash() || refusal.state() == "40P01";
}

ColumnList present_columns(RowView row) {
  ColumnList columns;
  for (std::size_t column = 0; column < row.width(); ++column) {
    if (!row[column].is_absent()) columns.push_back(column);
  }
  return columns;
}

Parameters joined(Parameters first, const Parameters& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

void RowWriter::blaming(const RowSelection& rows, const ColumnList& columns,
                        const std::function<void()>& work) {
  try {
    work();
  } catch (const Refusal& refusal) {
    blame_values(session_, store_, rows, columns, refusal);
    throw;
  }
}

Rows RowWriter::key_of(RowView row, std::size_t earlier) const {
  return store_.encode({patched(row, row), {0}}, store_.identity(), earlier);
}

void RowWriter::start_parking() {
  parking_.open(store_);
  places_ = parking_.places(store_);
}

// Runs the statement on the store, or else parks the rows with these keys and runs it there.
void RowWriter::write(const Statement& statement, const Parameters& parameters, const Rows& keys) {
  const auto run = [&] { session_.execute(statement(places_.back()), parameters); };
  if (places_.size() == 1) {
    if (!store_.may_clash()) return run();
    const std::optional<Refusal> refusal = session_.attempt(run);
    if (!refusal) return;
    if (!may_be_clash(*refusal)) throw Refusal(*refusal);
    start_parking();
  }
  if (!store_.table().is_bag()) {
    session_.execute(
        fmt::format("WITH lifted AS (DELETE FROM {0} t USING ({2}) v WHERE {3} RETURNING t.*) "
                    "INSERT INTO {1} ({4}) SELECT {4} FROM lifted",
                    places_[0], places_[1], keys.sql, store_.key_match(),
                    parked_columns(store_.layout())),
        keys.parameters);
  }
  run();
}

void RowWriter::load(const RowSelection& rows) {
  if (store_.table().is_bag() || places_.size() > 1) return upsert(rows);
  blaming(rows, store_.all(), [&] {
    const auto refusal = session_.attempt([&] { copy_rows(session_, store_, rows); });
    if (refusal && !may_be_clash(*refusal)) throw Refusal(*refusal);
    if (refusal) upsert(store_.encode(rows, store_.all()));
  });
}

void RowWriter::upsert(const RowSelection& rows) {
  blaming(rows, store_.all(), [&] { upsert(store_.encode(rows, store_.all())); });
}

void RowWriter::upsert(const Rows& rows) {
  std::string columns = store_.columns(store_.all());
  std::string values = "v.*";
  std::string on_conflict;
  if (store_.table().is_bag()) {
    columns += fmt::format(", {}", kHashColumn);
    values += ", " + hash_of(store_.image_of_rows());
  } else {
    std::vector<std::string> overwrites;
    for (const std::size_t column : store_.all()) {
      if (std::ranges::count(store_.identity(), column) == 0)
        overwrites.push_back(fmt::format("{0} = excluded.{0}", store_.column(column)));
    }
    on_conflict = fmt::format("ON CONFLICT ({}) DO {}", store_.columns(store_.identity()),
                              overwrites.empty() ? "NOTHING" : "UPDATE SET " + join(overwrites));
  }
  write(
      [&](const std::string& place) {
        return fmt::format(
            "INSERT INTO {} AS t ({}) OVERRIDING SYSTEM VALUE SELECT {} FROM ({}) v {}", place,
            columns, values, rows.sql, on_conflict);
      },
      rows.parameters, rows);
}

void RowWriter::remove(const RowSelection& rows) {
  blaming(rows, store_.identity(), [&] { remove(store_.encode(rows, store_.identity())); });
}

// For each of the rows, the place of an equal one, and never the same place twice.
std::string RowWriter::bag_search(const Rows& rows) const {
  return fmt::format(
      "SELECT found.* FROM (SELECT {} AS image, count(*) AS n FROM ({}) v GROUP BY 1) wanted, "
      "LATERAL (SELECT t.tableoid AS relation, t.ctid AS place FROM {} t "
      "WHERE t.{} = {} AND {} = wanted.image LIMIT wanted.n) found",
      store_.image_of_rows(), rows.sql, parking_.all_rows(store_), kHashColumn,
      hash_of("wanted.image"), store_.image_of_table());
}

void RowWriter::remove(const Rows& keys) {
  const bool is_bag = store_.table().is_bag();
  std::string sql =
      fmt::format("WITH v AS MATERIALIZED ({})", is_bag ? bag_search(keys) : keys.sql);
  const auto delete_from = [&](const std::string& place) {
    return fmt::format(
        "DELETE FROM {} t USING v WHERE {}", place,
        is_bag ? "t.ctid = v.place AND t.tableoid = v.relation" : store_.key_match());
  };
  if (places_.size() > 1) sql += fmt::format(", parked AS ({})", delete_from(places_[1]));
  session_.execute(sql + ' ' + delete_from(places_[0]), keys.parameters);
}

std::string RowWriter::assignments(const ColumnList& columns) const {
  return join_each(columns, ", ",
                   [&](std::size_t i) { return fmt::format("{} = v.c{}", store_.column(i), i); });
}

void RowWriter::patch(const RowSelection& rows) {
  std::map<ColumnList, std::vector<std::uint32_t>> by_columns;
  for (const std::uint32_t index : rows.indexes)
    by_columns[present_columns(rows.rows[index])].push_back(index);
  for (const auto& group : by_columns) {
    const RowSelection alike{rows.rows, group.second};
    ColumnList changed = group.first;
    std::erase_if(changed,
                  [&](std::size_t i) { return std::ranges::count(store_.identity(), i) != 0; });
    if (changed.empty()) continue;
    const Rows values = store_.encode(alike, group.first);
    const auto statement = [&](const std::string& place) {
      return fmt::format("UPDATE {} t SET {} FROM ({}) v WHERE {}", place, assignments(changed),
                         values.sql, store_.key_match());
    };
    blaming(alike, group.first, [&] { write(statement, values.parameters, values); });
  }
}

void RowWriter::update(RowView before, RowView after) {
  const std::vector<std::size_t>& key = store_.table().schema.key;
  RowBatch row(after.width());
  for (const std::size_t column : store_.all()) {
    const bool kept_key = after[column].is_absent() && std::ranges::count(key, column) != 0;
    row.append(kept_key ? before[column] : after[column]);
  }
  const std::vector<std::uint32_t> only{0};
  if (row[0].pick(key) == before.pick(key)) return patch({row, only});
  if (!contains(before)) return;
  // No UPDATE may set such a column, but a parked row is inserted anew.
  const auto is_fixed = [&](std::size_t i) { return store_.encoder(i).stored().identity_always; };
  if (places_.size() == 1 && std::ranges::any_of(key, is_fixed)) start_parking();

  const Rows old_key = key_of(before);
  const ColumnList columns = present_columns(row[0]);
  const Rows values = store_.encode({row, only}, columns, old_key.parameters.size());
  const Parameters both = joined(old_key.parameters, values.parameters);
  const std::string from = fmt::format("({}) old_key, ({}) v", old_key.sql, values.sql);
  const auto statement = [&](const std::string& place) {
    return fmt::format("UPDATE {} t SET {} FROM {} WHERE {}", place, assignments(columns), from,
                       store_.key_match("old_key"));
  };
  blaming({row, only}, columns, [&] {
    // The new key may be taken by a stale row, or be another spelling of the old one.
    for (const std::string& place : places_) {
      session_.execute(fmt::format("DELETE FROM {} t USING {} WHERE {} AND NOT ({})", place, from,
                                   store_.key_match(), store_.key_match("old_key")),
                       both);
    }
    write(statement, both, old_key);
  });
}

bool RowWriter::contains(RowView row) {
  const Rows key = key_of(row);
  const std::string sql = store_.table().is_bag()
                              ? bag_search(key)
                              : fmt::format("SELECT FROM ({}) v JOIN {} t ON {}", key.sql,
                                            parking_.all_rows(store_), store_.key_match());
  return !session_.execute(sql, key.parameters).empty();
}

}  // namespace millrace::postgres::destination
