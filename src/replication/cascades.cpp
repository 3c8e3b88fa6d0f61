#include "replication/cascades.h"

#include <algorithm>
#include <set>
#include <utility>

namespace millrace {
namespace {

// As deep as MySQL lets a cascade go.
constexpr int kCascadeDepthMax = 15;

int depth_avoiding(const FollowedTable& table, const Replica& replica, std::set<TableId>& path) {
  int depth = 0;
  if (table.schema.cascades.empty() || std::ssize(path) == kCascadeDepthMax ||
      !path.insert(table.id).second)
    return depth;
  for (const auto& [id, other] : replica.tables()) {
    if (std::ranges::count(table.schema.cascades, other->schema.name, &Cascade::parent) != 0) {
      depth = std::max(depth, 1 + depth_avoiding(*other, replica, path));
    }
  }
  path.erase(table.id);
  return depth;
}

// Appends the parent's values in the child's columns. False if there are none, or one is NULL.
bool append_pattern(RowBatch& patterns, RowView parent,
                    const std::vector<std::pair<std::size_t, std::size_t>>& columns) {
  std::vector<ValueView> values(patterns.width(), ValueView::absent());
  for (const auto& [own, parents] : columns) values[own] = parent[parents];
  if (std::ranges::all_of(values, &ValueView::is_absent) ||
      std::ranges::any_of(values, &ValueView::is_null))
    return false;
  for (const ValueView value : values) patterns.append(value);
  return true;
}

}  // namespace

int cascade_depth(const FollowedTable& table, const Replica& replica) {
  std::set<TableId> path;
  return depth_avoiding(table, replica, path);
}

bool hangs_on_rows_ahead(const FollowedTable& table, const Replica& replica) {
  return !table.schema.cascades.empty() && std::ranges::any_of(replica.loading(), [&](TableId id) {
    const FollowedTable& parent = *replica.tables().at(id);
    // Not on itself, or steady writes would keep it from ever catching up.
    return id != table.id && parent.state == TableState::kCatchingUp &&
           !parent.schema.cascades.empty() &&
           std::ranges::count(table.schema.cascades, parent.schema.name, &Cascade::parent) != 0;
  });
}

std::vector<Cascades::Dependent> Cascades::dependents_of(const FollowedTable& parent) {
  std::vector<Dependent> dependents;
  std::set<TableId> out_of_reach;
  for (const auto& [id, table] : replica_.tables()) {
    for (const Cascade& cascade : table->schema.cascades) {
      if (cascade.parent != parent.schema.name || !takes_changes(table->state)) continue;
      Dependent dependent{table};
      for (std::size_t i = 0; i < cascade.columns.size(); ++i) {
        const auto own = table->schema.find_column(cascade.columns[i]);
        const auto parents = parent.schema.find_column(cascade.parent_columns.at(i));
        if (own && parents) dependent.columns.emplace_back(*own, *parents);
      }
      const bool parent_whole = parent.whole && !parent.is_bag() &&
                                parent.state != TableState::kCopying && !parent.chunks_ahead;
      if (parent_whole && dependent.columns.size() == cascade.columns.size()) {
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

void Cascades::take_step(const Step& step, int depth) {
  const std::vector<Dependent> dependents = dependents_of(*replica_.table(step.table));
  const TablePtr table = replica_.table(step.table);
  if (!takes_changes(table->state)) return;
  if (table->is_bag())
    return copy_again_(table->id, "a foreign key cascaded into it, and it has no key");
  const auto step_down = [&](RowView before, RowView after) {
    for (const Dependent& dependent : dependents) {
      Step next{dependent.table->id, RowBatch(dependent.table->schema.columns.size())};
      if (depth == kCascadeDepthMax || !append_pattern(next.patterns, before, dependent.columns))
        continue;
      if (after) append_pattern(next.patterns, after, dependent.columns);
      take_step(next, depth + 1);
    }
  };
  replica_.flush(*table).find_rows(*table, step.patterns[0], [&](const RowBatch& rows) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (!takes_changes(replica_.table(table->id)->state)) return;
      rereads_.by_key(table->id, rows[i]);
      step_down(rows[i], {});
      if (rereads_.is_full()) rereads_.carry_out();
    }
  });
  if (step.patterns.size() < 2 || !takes_changes(replica_.table(table->id)->state)) return;
  // The rows may have a new key, if the foreign key is part of it.
  rereads_.by_values(table->id, step.patterns[1]);
  step_down(step.patterns[0], step.patterns[1]);
}

}  // namespace millrace
