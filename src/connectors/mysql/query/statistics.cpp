#include "connectors/mysql/query/statistics.h"

#include "connectors/mysql/catalog.h"
#include "connectors/remote/source_statistics.h"

namespace millrace::mysql_source {

StatisticsPtr read_statistics(QueryConnection& connection, const TableSchema& schema) {
  const TableSize size = estimate_sizes(connection, {&schema}).at(0);
  // A view has no figure, and a table has 0 both when it is empty and before it is first sampled.
  if (size.rows <= 0) return unknown_statistics();
  TableStatistics statistics = remote::estimated_statistics(schema, size);
  for (const TextRow& row : connection.query(fmt::format(
           "SELECT column_name, max(cardinality) FROM information_schema.statistics "
           "WHERE table_schema = {} AND table_name = {} AND seq_in_index = 1 AND cardinality > 0 "
           "AND sub_part IS NULL AND index_type = 'BTREE' GROUP BY column_name",
           literal(schema.name.schema), literal(schema.name.table)))) {
    const auto place = schema.find_column(row.text(0));
    if (!place || statistics.columns[*place].distinct) continue;
    statistics.columns[*place].distinct = static_cast<double>(row.integer(1));
  }
  return std::make_shared<const TableStatistics>(std::move(statistics));
}

}  // namespace millrace::mysql_source
