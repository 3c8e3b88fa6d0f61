#pragma once

#include "replication/replica.h"

namespace millrace {

// As deep as MySQL lets a cascade go.
inline constexpr int kCascadeDepthMax = 15;

// The length of the longest chain of followed parents above the table.
int cascade_depth(const FollowedTable& table, const Replica& replica);

}  // namespace millrace
