#pragma once

#include "core/schema_change.h"
#include "core/table_selection.h"
#include "replication/replica.h"

// A target that takes no rows keeps the columns that it had, whatever the source does to them.
namespace millrace {

// FollowedTable::outdated_columns after the change, if the target stays as it is.
std::vector<OutdatedColumn> trace_columns(const FollowedTable& table, const SchemaChange& change);

// Chooses anew the columns of a table that is not followed. The job's properties may know them by
// their names in the target, or by those after `unseen`, which the table has not taken on.
void choose_columns(FollowedTable& table, const SchemaChange& unseen,
                    const TableSelection& selection);

void erase_left_out(FollowedTable& table, const TableSelection& selection, Replica& replica);

}  // namespace millrace
