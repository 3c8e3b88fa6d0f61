#pragma once

#include "core/followed_table.h"
#include "core/statistics.h"

namespace millrace::remote {

// What a server's guess at a table's size says by itself. The caller adds what it has on columns.
TableStatistics estimated_statistics(const TableSchema& schema, TableSize size);

}  // namespace millrace::remote
