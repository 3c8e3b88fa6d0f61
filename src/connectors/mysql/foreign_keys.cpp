#include "connectors/mysql/foreign_keys.h"

#include <algorithm>
#include <set>

#include "connectors/mysql/column_definition.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

std::vector<std::string> take_column_list(Tokens& in) {
  std::vector<std::string> names;
  if (!in.accept("(")) return names;
  do {
    names.push_back(in.take().text);
    skip_until(in, {",", ")"});
  } while (in.accept(","));
  in.accept(")");
  return names;
}

ForeignKey::Action take_action(Tokens& in) {
  if (in.accept("CASCADE")) return ForeignKey::Action::kCascade;
  if (in.accept({"SET", "NULL"})) return ForeignKey::Action::kSetNull;
  in.accept_any({"NO", "SET"});
  in.take();
  return ForeignKey::Action::kNone;
}

void rename_each(std::vector<std::string>& names, const SchemaChange& change) {
  for (std::string& name : names) {
    const auto origin = std::ranges::find_if(change.origins, [&](const ColumnOrigin& candidate) {
      return equals_ignoring_case(candidate.was, name);
    });
    if (origin == change.origins.end()) continue;
    name = change.schema.columns[origin - change.origins.begin()].name;
  }
}

}  // namespace

ForeignKey take_foreign_key(Tokens& in, std::string name, const TableName& child,
                            bool folds_names) {
  ForeignKey key{std::move(name), fold_name(child, folds_names)};
  skip_until(in, {"("});
  key.columns = take_column_list(in);
  in.accept("REFERENCES");
  key.parent = fold_name(in.take_table(child.schema).value_or(TableName()), folds_names);
  key.parent_columns = take_column_list(in);
  if (in.accept("MATCH")) in.take();
  while (in.accept("ON")) {
    ForeignKey::Action& action = in.take().is("DELETE") ? key.on_delete : key.on_update;
    action = take_action(in);
  }
  return key;
}

std::vector<ForeignKey> foreign_keys_in(std::string_view create_table, const TableName& child,
                                        bool folds_names) {
  std::vector<ForeignKey> keys;
  for (Tokens in(create_table); !in.at_end();) {
    if (!in.take().is("CONSTRAINT")) continue;
    std::string name = in.take().text;
    if (!in.accept({"FOREIGN", "KEY"})) continue;
    ForeignKey key = take_foreign_key(in, std::move(name), child, folds_names);
    if (key.acts()) keys.push_back(std::move(key));
  }
  return keys;
}

void rename_table(Ancestry& ancestry, const TableName& from, const TableName& to) {
  for (ForeignKey& key : ancestry.keys) {
    if (key.child == from) key.child = to;
    if (key.parent == from) key.parent = to;
  }
  if (auto columns = ancestry.columns.extract(from)) {
    ancestry.columns[to] = std::move(columns.mapped());
  }
}

void rename_columns(Ancestry& ancestry, const TableName& table, const SchemaChange& change) {
  for (ForeignKey& key : ancestry.keys) {
    if (key.child == table) rename_each(key.columns, change);
    if (key.parent == table) rename_each(key.parent_columns, change);
  }
  const auto found = ancestry.columns.find(table);
  if (found == ancestry.columns.end()) return;
  found->second.resize(change.schema.columns.size());
  std::ranges::transform(change.schema.columns, found->second.begin(), &Column::name);
}

void merge(Ancestry& ancestry, const Ancestry& more) {
  for (const ForeignKey& key : more.keys) {
    if (std::ranges::count(ancestry.keys, key) == 0) ancestry.keys.push_back(key);
  }
  ancestry.columns.insert(more.columns.begin(), more.columns.end());
}

void prune(Ancestry& ancestry, const TableName& table) {
  std::set<TableName> parents;
  const auto leads_there = [&](const ForeignKey& key) {
    return key.child == table || parents.contains(key.child);
  };
  for (bool grew = true; grew;) {
    grew = false;
    for (const ForeignKey& key : ancestry.keys) {
      if (leads_there(key) && parents.insert(key.parent).second) grew = true;
    }
  }
  std::erase_if(ancestry.keys, [&](const ForeignKey& key) { return !leads_there(key); });
  std::erase_if(ancestry.columns,
                [&](const auto& entry) { return !parents.contains(entry.first); });
}

}  // namespace millrace::mysql_source
