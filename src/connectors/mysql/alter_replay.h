#pragma once

#include <functional>
#include <optional>

#include "connectors/mysql/binlog/statement.h"
#include "core/schema_change.h"

// What a statement in the binlog makes of a table's definition. It goes by the statement alone:
// the catalog may be several statements ahead.
namespace millrace::mysql_source {

struct ReplayContext {
  bool mariadb = false;
  bool folds_names = false;
  bool logs_cascades = false;
  // A followed table as it was before the statement, or null.
  std::function<const TableSchema*(const TableName&)> find;
};

// `effect` is a kAlter of this table.
SchemaChange replay_alter(const TableSchema& schema, const Query& query,
                          const StatementEffect& effect, const ReplayContext& context);

// For a statement about other tables, from which cascades may reach this one.
// Nothing if it makes no difference.
std::optional<SchemaChange> replay_on_ancestors(const TableSchema& schema, const Query& query,
                                                const StatementEffect& effect,
                                                const ReplayContext& context);

// Whether the statement's names and strings are UTF-8.
bool is_readable(const Query& query);

}  // namespace millrace::mysql_source
