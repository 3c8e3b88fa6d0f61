#pragma once

#include <string>

#include "connectors/iceberg/destination/staging.h"

namespace millrace::iceberg::destination {

// Why the job may not write `table` to its target; empty if it may. Changes nothing.
std::string obstacle_to(Site& site, const FollowedTable& table, ExistingTables existing);

// Makes the table's Target. Throws kDestinationConflict, with nothing changed, if it may not.
Target& adopt(Turn& turn, const FollowedTable& table, ExistingTables existing);

// For a table that is to be copied again: takes whatever has become of it as the starting point.
void accept_loss(Turn& turn, Target& target);

// Gives `target.rows` another sheet, which will take the place of all that the table has.
void replace_rows(Turn& turn, Target& target, Sheet sheet);
void drop_sheet(Turn& turn, const Target& target, std::optional<Sheet>& sheet);

}  // namespace millrace::iceberg::destination
