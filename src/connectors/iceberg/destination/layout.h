#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/iceberg/destination/target.h"
#include "core/job_definition.h"
#include "core/schema_change.h"

namespace millrace::iceberg::destination {

// A sheet for the table's columns, in the nearest types that lose nothing. A column keeps the id of
// its namesake in `target.rows` if the type allows; others get new ones. Its own id is left at 0.
Sheet lay_out(const TableSchema& source, const JobDefinition& job, Target& target);

// The same over the fields of a table that is there already. Throws kDestinationConflict unless
// they are just the source's columns, and can hold their values.
Sheet fit_into(const Schema& existing, const TableSchema& source, const JobDefinition& job,
               const TableName& name);

// Nothing if Iceberg cannot evolve a column so.
std::optional<Sheet> evolve(const Sheet& sheet, const TableSchema& after,
                            const std::vector<ColumnOrigin>& origins, const JobDefinition& job,
                            int& last_column_id);

}  // namespace millrace::iceberg::destination
