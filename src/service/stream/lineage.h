#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/followed_table.h"

namespace millrace::stream {

// Which column of the source each of a mirror's is, by its name in the mirror.
using Lineage = std::map<std::string, ColumnIdentity>;

Lineage lineage_of(const FollowedTable& mirror);

// The column that a statement means by `name`: the oldest that began with it, or else the one that
// has it now.
std::optional<std::string> column_read_as(const Lineage& lineage, const std::string& name);

// That very column, or else one that had its first name before it.
std::optional<std::string> column_for(const Lineage& lineage, const ColumnIdentity& identity);

}  // namespace millrace::stream
