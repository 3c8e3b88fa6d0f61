#include "core/schema_change.h"

namespace millrace {

SchemaChange SchemaChange::none(const TableSchema& schema) {
  SchemaChange change{.schema = schema.unprojected()};
  for (const Column& column : change.schema.columns) change.origins.push_back({column.name});
  return change;
}

}  // namespace millrace
