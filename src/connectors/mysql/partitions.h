#pragma once

#include <string>
#include <string_view>

#include "connectors/mysql/binlog/tokens.h"
#include "connectors/mysql/table_details.h"
#include "core/schema_change.h"

namespace millrace::mysql_source {

// From the method and the expression as information_schema.partitions has them.
Partitioning describe_partitioning(std::string_view method, std::string_view expression);
Partition make_partition(const TableName& table, const std::string& name);
void set_bounds(const Partitioning& partitioning, TableSchema& schema);

// Replays a clause of ALTER TABLE that is about partitions. It is always the statement's last.
// False, with nothing taken, if the clause is of another kind.
bool replay_partition_clause(Tokens& in, Partitioning& partitioning, SchemaChange& change);

}  // namespace millrace::mysql_source
