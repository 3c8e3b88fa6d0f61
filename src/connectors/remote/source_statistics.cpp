#include "connectors/remote/source_statistics.h"

#include "core/time_column.h"

namespace millrace::remote {

TableStatistics estimated_statistics(const TableSchema& schema, TableSize size) {
  TableStatistics statistics{.confidence = Confidence::kEstimated,
                             .rows = size.rows,
                             .bytes = size.bytes,
                             .time_column = choose_time_column(schema.columns)};
  for (const Column& column : schema.columns) {
    statistics.columns.push_back(
        {.name = column.name, .null_share = column.nullable ? std::nullopt : std::optional(0.0)});
  }
  if (schema.key.size() == 1) {
    statistics.columns[schema.key.front()].distinct = static_cast<double>(size.rows);
  }
  return statistics;
}

}  // namespace millrace::remote
