#include "replication/outdated_target.h"

#include <algorithm>
#include <iterator>
#include <set>

#include "platform/log.h"

namespace millrace {
namespace {

std::vector<OutdatedColumn> columns_in_target(const FollowedTable& table) {
  std::vector<OutdatedColumn> columns = table.outdated_columns;
  if (!columns.empty()) return columns;
  for (const Column& column : table.schema.columns) columns.push_back({column.name, column.name});
  return columns;
}

// Empty if it is gone.
std::string name_after(const SchemaChange& change, const std::string& name) {
  if (change.origins.empty()) return change.schema.find_column(name) ? name : "";
  const auto origin = std::ranges::find(change.origins, name, &ColumnOrigin::was);
  if (origin == change.origins.end()) return "";
  return change.schema.columns[origin - change.origins.begin()].name;
}

// What a column that is gone may be called now. One that was left out already is taken to be still
// itself.
std::vector<std::string> possible_names(const TableSchema& before, const SchemaChange& change) {
  std::vector<std::string> names;
  if (!change.origins.empty()) return names;
  for (const Column& column : change.schema.columns) {
    if (std::ranges::count(before.left_out, column.name, &Column::name) == 0)
      names.push_back(column.name);
  }
  return names;
}

// Adds what the columns that it may be are called after the change.
void widen_possible_names(OutdatedColumn& column, const TableSchema& before,
                          const SchemaChange& change) {
  std::set<std::string> names(column.possible_names.begin(), column.possible_names.end());
  for (const std::string& name : column.possible_names) {
    if (before.source_column(name) == nullptr) continue;
    if (const std::string now = name_after(change, name); !now.empty()) {
      names.insert(now);
    } else {
      std::ranges::copy(possible_names(before, change), std::inserter(names, names.end()));
    }
  }
  column.possible_names.assign(names.begin(), names.end());
}

bool is_left_out(const OutdatedColumn& column, const TableSchema& schema,
                 const TableSelection& selection) {
  if (!column.source_name.empty()) return !schema.find_column(column.source_name);
  return selection.leaves_out(schema.name, column.last_names) ||
         selection.excludes_any(schema.name, column.possible_names);
}

}  // namespace

std::vector<OutdatedColumn> trace_columns(const FollowedTable& table, const SchemaChange& change) {
  std::vector<OutdatedColumn> columns = columns_in_target(table);
  for (OutdatedColumn& column : columns) {
    widen_possible_names(column, table.schema, change);
    const std::string was = column.source_name;
    if (was.empty()) continue;
    column.source_name = name_after(change, was);
    if (!column.source_name.empty()) continue;
    column.last_names = table.names_of(was);
    if (!change.schema.find_column(column.name)) column.last_names.push_back({column.name});
    column.possible_names = possible_names(table.schema, change);
  }
  return columns;
}

void choose_columns(FollowedTable& table, const SchemaChange& unseen,
                    const TableSelection& selection) {
  table.outdated_columns = columns_in_target(table);
  const TableSchema before = table.schema;
  for (OutdatedColumn& column : table.outdated_columns) {
    widen_possible_names(column, before, unseen);
    if (!column.source_name.empty() && !unseen.schema.find_column(column.name))
      table.list_as(column.source_name, selection.listings_of(before.name, column.name));
  }
  const bool may_be_excluded = selection.excludes_any(before.name, possible_names(before, unseen));
  // These stay out only while they are gone, so a guess never reaches a new copy.
  std::vector<std::string> gone;
  for (const Column* column : before.source_columns()) {
    const std::string now = name_after(unseen, column->name);
    if (now.empty()) {
      if (may_be_excluded || !before.find_column(column->name)) gone.push_back(column->name);
    } else if (before.find_column(column->name) || selection.excludes_any(before.name, {now})) {
      // One that is left out comes in by a new name only when that is approved.
      table.list_as(column->name, selection.listings_of(before.name, now));
    }
  }
  Findings findings;
  table.schema = selection.project(before.unprojected(), findings, table, gone);
  for (const std::string& problem : findings.problems())
    log::warning("the table {} keeps a column: {}", table.target, problem);
}

void erase_left_out(FollowedTable& table, const TableSelection& selection, Replica& replica) {
  std::vector<std::string> names;
  for (OutdatedColumn& column : table.outdated_columns) {
    column.is_left_out = is_left_out(column, table.schema, selection);
    if (column.is_left_out) names.push_back(column.name);
  }
  if (!table.has_target || names.empty()) return;
  const KeptColumns kept = replica.flush(table).erase_columns(table, names);
  for (const auto& [name, why] : kept)
    log::warning("the table {} keeps its column {}: {}", table.target, name, why);
  std::erase_if(table.outdated_columns, [&](const OutdatedColumn& column) {
    return column.is_left_out && !kept.contains(column.name);
  });
}

}  // namespace millrace
