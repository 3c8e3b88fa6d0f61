#include "service/stream/lineage.h"

#include <algorithm>
#include <utility>

namespace millrace::stream {

Lineage lineage_of(const FollowedTable& mirror) {
  Lineage lineage;
  for (const Column& column : mirror.schema.columns)
    lineage.emplace(column.name, mirror.identity_of(column.name));
  return lineage;
}

std::optional<std::string> column_read_as(const Lineage& lineage, const std::string& name) {
  // Where no revision tells them apart, a renamed column is older than one that has taken its name.
  const auto rank = [&](const std::string& column) {
    return std::pair(lineage.at(column).added_in, column == name);
  };
  std::optional<std::string> oldest;
  for (const auto& [column, identity] : lineage) {
    if (identity.first_name == name && (!oldest || rank(column) < rank(*oldest))) oldest = column;
  }
  if (!oldest && lineage.contains(name)) return name;
  return oldest;
}

std::optional<std::string> column_for(const Lineage& lineage, const ColumnIdentity& identity) {
  const auto same = std::ranges::find(lineage, identity, &Lineage::value_type::second);
  return same != lineage.end() ? same->first : column_read_as(lineage, identity.first_name);
}

}  // namespace millrace::stream
