#pragma once

#include <vector>

#include "connectors/iceberg/destination/staging.h"
#include "core/schema_change.h"

namespace millrace::iceberg::destination {

// As DestinationTransaction::alter_table. Iceberg's own evolution serves where old rows keep their
// values or have NULL. Otherwise the rows are written anew, from the table and not from the source.
bool alter_target(Turn& turn, Target& target, const FollowedTable& after,
                  const std::vector<ColumnOrigin>& origins);

}  // namespace millrace::iceberg::destination
