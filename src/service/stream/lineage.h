#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/followed_table.h"

namespace millrace::stream {

struct MirrorColumn {
  std::string name;
  ColumnIdentity identity;
  bool operator==(const MirrorColumn&) const = default;
};

// Which column of the source each of a mirror's is, in the mirror's order.
using Lineage = std::vector<MirrorColumn>;

Lineage lineage_of(const FollowedTable& mirror);

// The column that a statement means by `name`: the oldest that began with it, or else the one that
// has it now.
std::optional<std::string> column_read_as(const Lineage& lineage, const std::string& name);

// What the same column is called in another shape of its mirror.
std::optional<std::string> name_in(const Lineage& lineage, const MirrorColumn& column);

}  // namespace millrace::stream
