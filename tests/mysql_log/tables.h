#pragma once

#include <string>
#include <string_view>

#include "connectors/mysql/alter_replay.h"
#include "connectors/mysql/column_definition.h"
#include "connectors/mysql/foreign_keys.h"
#include "core/text.h"

namespace millrace::mysql_source {

// The table d.`name`, whose first column is its primary key.
inline TableSchema table_of(std::string_view columns, const std::string& name = "t") {
  const TableDetails details{{"utf8mb4", "utf8mb4_bin"}, "PRIMARY"};
  TableSchema schema{.name = {"d", name}, .key = {0}};
  Tokens in(columns);
  do {
    schema.columns.push_back(ColumnDefinition::take(in).describe(details.defaults, false).value());
    schema.columns.back().number = static_cast<int>(schema.columns.size());
  } while (in.accept(","));
  schema.columns.front().nullable = false;
  details.store_in(schema);
  return schema;
}

inline SchemaChange alter(const TableSchema& schema, const std::string& clauses,
                          const ReplayContext& context = {}) {
  const Query query{"d", "ALTER TABLE " + schema.name.table + ' ' + clauses};
  return replay_alter(schema, query, effect_of(query), context);
}

}  // namespace millrace::mysql_source
