#pragma once

#include "connectors/postgres/connection.h"
#include "core/schema.h"
#include "core/statistics.h"

namespace millrace::postgres {

// The server's own estimates, as a job's scheduler has them. Reads no row of the table.
StatisticsPtr read_statistics(Connection& connection, const TableSchema& schema);

}  // namespace millrace::postgres
