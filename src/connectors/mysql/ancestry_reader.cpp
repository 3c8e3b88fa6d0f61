#include "connectors/mysql/ancestry_reader.h"

#include <mysqld_error.h>

#include "connectors/mysql/foreign_keys.h"

namespace millrace::mysql_source {

bool AncestryReader::has_foreign_keys(const TableName& table) {
  const auto [entry, is_new] = children_.try_emplace(table.schema);
  if (is_new) {
    for (const TextRow& row :
         connection_.query("SELECT table_name FROM information_schema.key_column_usage "
                           "WHERE referenced_table_name IS NOT NULL AND table_schema = " +
                           literal(table.schema))) {
      entry->second.insert(fold_name({table.schema, row.text(0)}, facts_.folds_names));
    }
  }
  return entry->second.contains(table);
}

// Only SHOW CREATE TABLE tells the actions to an account that may only read.
const std::vector<ForeignKey>& AncestryReader::keys_of(const TableName& table) {
  const auto [entry, is_new] = keys_.try_emplace(table);
  if (!is_new || !has_foreign_keys(table)) return entry->second;
  try {
    entry->second =
        foreign_keys_in(connection_.query_row("SHOW CREATE TABLE " + sql_name(table)).text(1),
                        table, facts_.folds_names);
  } catch (const ServerError& error) {
    // The log will tell of a table that has just gone.
    if (error.number() != ER_NO_SUCH_TABLE) throw;
  }
  return entry->second;
}

// Empty unless the account may see them all, as far as their numbers tell.
const std::vector<std::string>& AncestryReader::columns_of(const TableName& table) {
  const auto [entry, is_new] = columns_.try_emplace(table);
  std::vector<std::string>& names = entry->second;
  if (!is_new) return names;
  const TextRows rows = connection_.query(
      fmt::format("SELECT column_name, ordinal_position FROM information_schema.columns "
                  "WHERE table_schema = {} AND table_name = {} ORDER BY ordinal_position",
                  literal(table.schema), literal(table.table)));
  if (rows.empty() || rows.back().integer(1) != std::ssize(rows)) return names;
  names.reserve(rows.size());
  for (const TextRow& row : rows) names.push_back(row.text(0));
  return names;
}

Ancestry AncestryReader::read(const TableName& table) {
  Ancestry ancestry;
  if (facts_.logs_cascades) return ancestry;
  const TableName start = fold_name(table, facts_.folds_names);
  for (std::vector<TableName> open{start}; !open.empty();) {
    const std::vector<ForeignKey>& keys = keys_of(open.back());
    open.pop_back();
    for (const ForeignKey& key : keys) {
      ancestry.keys.push_back(key);
      const bool is_new = ancestry.columns.try_emplace(key.parent, columns_of(key.parent)).second;
      if (is_new && key.parent != start) open.push_back(key.parent);
    }
  }
  return ancestry;
}

}  // namespace millrace::mysql_source
