#pragma once

#include "core/schema.h"
#include "core/statistics.h"
#include "core/text_row.h"

namespace millrace::mysql_source {

// The server's own estimates, as a job's scheduler has them. Reads no row of the table.
StatisticsPtr read_statistics(QueryConnection& connection, const TableSchema& schema);

}  // namespace millrace::mysql_source
