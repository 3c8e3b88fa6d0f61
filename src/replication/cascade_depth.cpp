#include "replication/cascade_depth.h"

#include <algorithm>
#include <set>

namespace millrace {
namespace {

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

}  // namespace

int cascade_depth(const FollowedTable& table, const Replica& replica) {
  std::set<TableId> path;
  return depth_avoiding(table, replica, path);
}

}  // namespace millrace
