#pragma once

#include <vector>

#include "connectors/iceberg/destination/staging.h"
#include "core/schema_change.h"

namespace millrace::iceberg::destination {

// As DestinationTransaction::alter_table. Iceberg's own evolution serves where old rows keep their
// values or have NULL. Otherwise the rows are written anew, from the table and not from the source.
bool alter_target(Turn& turn, Target& target, const FollowedTable& after,
                  const std::vector<ColumnOrigin>& origins);

// As DestinationTransaction::erase_columns. The rows are written anew.
void erase_fields(Turn& turn, Target& target, const std::vector<std::string>& names);

}  // namespace millrace::iceberg::destination
