#include "replication/cascades.h"

#include <algorithm>
#include <set>
#include <utility>

#include "replication/cascade_depth.h"

namespace millrace {
namespace {

using ColumnPairs = std::vector<std::pair<std::size_t, std::size_t>>;

// The places of the two ends of a foreign key, but for columns that the job leaves out.
ColumnPairs pair_columns(const TableSchema& own, const std::vector<std::string>& own_names,
                         const TableSchema& other, const std::vector<std::string>& other_names) {
  ColumnPairs pairs;
  for (std::size_t i = 0; i < own_names.size(); ++i) {
    const auto ours = own.find_column(own_names[i]);
    const auto theirs = other.find_column(other_names.at(i));
    if (ours && theirs) pairs.emplace_back(*ours, *theirs);
  }
  return pairs;
}

// Appends the values of `other` in the paired columns. False if there are none, or one is NULL.
bool append_pattern(RowBatch& patterns, RowView other, const ColumnPairs& columns) {
  std::vector<ValueView> values(patterns.width(), ValueView::absent());
  for (const auto& [ours, theirs] : columns) values[ours] = other[theirs];
  if (std::ranges::all_of(values, &ValueView::is_absent) ||
      std::ranges::any_of(values, &ValueView::is_null))
    return false;
  for (const ValueView value : values) patterns.append(value);
  return true;
}

}  // namespace

bool hangs_on_rows_ahead(const FollowedTable& table, const Replica& replica) {
  return !table.schema.cascades.empty() && std::ranges::any_of(replica.loading(), [&](TableId id) {
    const FollowedTable& parent = *replica.tables().at(id);
    // Not on itself, or steady writes would keep it from ever catching up.
    return id != table.id && parent.state == TableState::kCatchingUp &&
           !parent.schema.cascades.empty() &&
           std::ranges::count(table.schema.cascades, parent.schema.name, &Cascade::parent) != 0;
  });
}

bool hangs_on_row_ahead(const FollowedTable& table, RowView row, Replica& replica,
                        const Rereads& rereads) {
  const TableSchema& schema = table.schema;
  if (table.state != TableState::kCatchingUp) return false;
  return std::ranges::any_of(schema.cascades, [&](const Cascade& cascade) {
    if (cascade.parent != schema.name) return false;
    RowBatch parent(schema.columns.size());
    if (!append_pattern(parent, row,
                        pair_columns(schema, cascade.parent_columns, schema, cascade.columns)))
      return false;
    const bool has_key = std::ranges::none_of(
        schema.key, [&](std::size_t part) { return parent[0][part].is_absent(); });
    return !has_key || rereads.may_be_ahead(table, parent[0]) ||
           !replica.flush(table).contains(table, parent[0]);
  });
}

std::vector<Cascades::Dependent> Cascades::dependents_of(const FollowedTable& parent,
                                                         bool finds_rows) {
  std::vector<Dependent> dependents;
  std::set<TableId> out_of_reach;
  for (const auto& [id, table] : replica_.tables()) {
    for (const Cascade& cascade : table->schema.cascades) {
      if (cascade.parent != parent.schema.name || !takes_changes(table->state)) continue;
      Dependent dependent{table, pair_columns(table->schema, cascade.columns, parent.schema,
                                              cascade.parent_columns)};
      if (finds_rows && dependent.columns.size() == cascade.columns.size()) {
        dependents.push_back(std::move(dependent));
      } else {
        out_of_reach.insert(id);
      }
    }
  }
  for (const TableId id : out_of_reach)
    copy_again_(id, "a foreign key cascaded through rows that the copy lacks");
  return dependents;
}

void Cascades::follow(TableId table, RowView before, RowView after) {
  Step step{table, RowBatch(before.width())};
  step.patterns.append_row(before);
  if (after) step.patterns.append_row(after);
  take_step(step, 0);
}

void Cascades::reread_below(TableId table, RowView row) {
  const TablePtr parent = replica_.table(table);
  // Unless a cascade can reach the row, the log will say when it goes.
  if (parent->schema.cascades.empty()) return;
  step_down(dependents_of(*parent, /*finds_rows=*/true), row, {}, 0);
}

void Cascades::reread_below_matches(TableId table, RowView pattern) {
  if (!dependents_of(*replica_.table(table), /*finds_rows=*/true).empty())
    follow(table, pattern, {});
}

void Cascades::step_down(const std::vector<Dependent>& dependents, RowView before, RowView after,
                         int depth) {
  for (const Dependent& dependent : dependents) {
    Step next{dependent.table->id, RowBatch(dependent.table->schema.columns.size())};
    if (depth == kCascadeDepthMax || !append_pattern(next.patterns, before, dependent.columns))
      continue;
    if (after) append_pattern(next.patterns, after, dependent.columns);
    take_step(next, depth + 1);
  }
}

void Cascades::take_step(const Step& step, int depth) {
  const TablePtr parent = replica_.table(step.table);
  const std::vector<Dependent> dependents =
      dependents_of(*parent, parent->whole && !parent->is_bag() &&
                                 parent->state != TableState::kCopying && !parent->chunks_ahead);
  const TablePtr table = replica_.table(step.table);
  if (!takes_changes(table->state)) return;
  if (table->is_bag())
    return copy_again_(table->id, "a foreign key cascaded into it, and it has no key");
  const auto reread = [&](const RowBatch& rows) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (!takes_changes(replica_.table(table->id)->state)) return;
      rereads_.by_key(table->id, rows[i]);
      step_down(dependents, rows[i], {}, depth);
      if (rereads_.is_full()) rereads_.carry_out();
    }
  };
  const RowBatch spelt = spellings_.respell(*table, step.patterns[0]);
  for (std::size_t i = 0; i < spelt.size() && takes_changes(replica_.table(table->id)->state);
       ++i) {
    const TablePtr now = replica_.table(table->id);
    if (now->schema.columns != table->schema.columns)
      return copy_again_(table->id, "its columns changed in the middle of a cascade");
    replica_.flush(*now).find_rows(*now, spelt[i], reread);
  }
  if (step.patterns.size() < 2 || !takes_changes(replica_.table(table->id)->state)) return;
  // The rows may have a new key, if the foreign key is part of it.
  rereads_.by_values(table->id, step.patterns[1]);
  step_down(dependents, step.patterns[0], step.patterns[1], depth);
}

}  // namespace millrace
