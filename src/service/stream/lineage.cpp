#include "service/stream/lineage.h"

#include <algorithm>
#include <utility>

namespace millrace::stream {

Lineage lineage_of(const FollowedTable& mirror) {
  Lineage lineage;
  for (const Column& column : mirror.schema.columns)
    lineage.push_back({column.name, mirror.identity_of(column.name)});
  return lineage;
}

std::optional<std::string> column_read_as(const Lineage& lineage, const std::string& name) {
  // A table may have been stored without arrivals. Then a renamed column is older than one that has
  // taken its name, and otherwise their order decides.
  const auto rank = [&](const MirrorColumn& column) {
    return std::pair(column.identity.arrival, column.name == name);
  };
  const MirrorColumn* oldest = nullptr;
  for (const MirrorColumn& column : lineage) {
    if (column.identity.first_name == name && (oldest == nullptr || rank(column) < rank(*oldest)))
      oldest = &column;
  }
  if (oldest != nullptr) return oldest->name;
  if (std::ranges::count(lineage, name, &MirrorColumn::name) != 0) return name;
  return std::nullopt;
}

std::optional<std::string> name_in(const Lineage& lineage, const MirrorColumn& column) {
  auto found = std::ranges::find(lineage, column);
  if (found == lineage.end())
    found = std::ranges::find(lineage, column.identity, &MirrorColumn::identity);
  return found != lineage.end() ? std::optional(found->name) : std::nullopt;
}

}  // namespace millrace::stream
