#include "connectors/mysql/needed_columns.h"

#include <algorithm>

namespace millrace::mysql_source {

std::set<std::size_t> parent_places(const Ancestry& ancestry, const ForeignKey& key) {
  const std::vector<std::string>& names = ancestry.columns.at(key.parent);
  std::set<std::size_t> places;
  for (std::size_t place = 0; place < names.size(); ++place) {
    if (std::ranges::count(key.parent_columns, names[place]) != 0) places.insert(place);
  }
  return places;
}

void NeededColumns::add(const FollowedTable& table) {
  const TableName name = fold_name(table.schema.name, folds_names_);
  remove(name);
  if (table.schema.left_out.empty()) {
    whole_.insert(name);
  } else {
    in_part_.try_emplace(name, table.id, table.schema, charsets_);
  }
  if (table.schema.cascades.empty()) return;
  const Ancestry ancestry = TableDetails::of(table.schema).ancestry;
  for (const ForeignKey& key : ancestry.keys) {
    if (ancestry.columns.contains(key.parent))
      parents_[key.parent][name].merge(parent_places(ancestry, key));
  }
}

void NeededColumns::remove(const TableName& name) {
  const TableName ours = fold_name(name, folds_names_);
  if (whole_.erase(ours) + in_part_.erase(ours) == 0) return;
  for (auto& [parent, heirs] : parents_) heirs.erase(ours);
  std::erase_if(parents_, [](const auto& entry) { return entry.second.empty(); });
}

std::optional<Withheld> NeededColumns::withheld(std::string_view table_map) const {
  const TableName name = fold_name(TableMap::parse_name(table_map), folds_names_);
  if (whole_.contains(name)) return Withheld();
  const auto own = in_part_.find(name);
  const auto parent = parents_.find(name);
  if (own == in_part_.end() && parent == parents_.end()) return std::nullopt;

  const std::vector<LoggedType> logged = TableMap::parse(table_map).columns;
  Withheld withheld(logged.size(), '\1');
  // In rows of another shape, there is no telling which values are the left-out ones.
  const bool fits = own != in_part_.end() && own->second.fits(logged);
  if (fits) {
    for (const Column& column : own->second.schema().columns) withheld[column.number - 1] = 0;
  }
  if (parent == parents_.end()) return fits ? std::optional(withheld) : std::nullopt;
  for (const auto& [heir, places] : parent->second) {
    for (const std::size_t place : places) {
      if (place < withheld.size()) withheld[place] = 0;
    }
  }
  return withheld;
}

}  // namespace millrace::mysql_source
