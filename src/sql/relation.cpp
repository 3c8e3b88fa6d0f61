#include "sql/relation.h"

#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "platform/sqlite_types.h"
#include "sql/sandbox.h"

namespace millrace::sql {
namespace {

std::string or_empty(const char* text) { return text == nullptr ? "" : text; }

const TableProvider* provider_of(const PreparedQuery& query, const std::string& schema,
                                 const std::string& table) {
  const std::vector<NeededTable>& provided = query.translation.provided;
  const auto found = std::ranges::find(provided, table, &NeededTable::module);
  return schema == "main" && found != provided.end() ? found->table.provider.get() : nullptr;
}

StatisticsPtr statistics_of(const PreparedQuery& query, const std::string& schema,
                            const std::string& table) {
  if (const TableProvider* provider = provider_of(query, schema, table)) {
    return provider->statistics(query.patience);
  }
  for (const Database& database : query.translation.databases) {
    if (schema_name(database) == schema) {
      return query.environment.names.statistics_of(database.name, table);
    }
  }
  return unknown_statistics();
}

bool has_numeric_affinity(const std::string& declared) {
  const std::optional<ColumnType> type = sqlite::parse_declared_type(declared);
  if (!type || to_lower(declared).find("blob") != std::string::npos) return false;
  using enum TypeKind;
  return std::ranges::count(std::array{kBoolean, kInteger, kFloat, kDouble, kDecimal},
                            type->kind) != 0;
}

std::vector<RelationColumn> columns_of(const sqlite::Statement& statement) {
  sqlite3_stmt* handle = statement.handle();
  std::vector<RelationColumn> columns;
  columns.reserve(sqlite3_column_count(handle));
  for (int i = 0; i < sqlite3_column_count(handle); ++i) {
    columns.push_back(
        {.name = or_empty(sqlite3_column_name(handle, i)),
         .numeric = has_numeric_affinity(or_empty(sqlite3_column_decltype(handle, i))),
         .origin = or_empty(sqlite3_column_origin_name(handle, i))});
  }
  return columns;
}

// An index serves up to its first expression. One with a WHERE is not counted on.
std::vector<JoinIndex> indexes_of(sqlite::Connection& connection, const FromItem& item) {
  const OwnStatements allowed(connection);
  std::vector<JoinIndex> indexes;
  sqlite::Statement list = connection.prepare(
      R"(SELECT name, "unique", origin = 'pk' FROM pragma_index_list(?, ?) WHERE NOT partial)");
  sqlite::Statement parts = connection.prepare("SELECT cid FROM pragma_index_info(?, ?)");
  for (list.with(item.table, item.schema); list.step();) {
    JoinIndex index{.unique = list.integer(1) != 0, .primary = list.integer(2) != 0};
    const std::string name = list.text(0);
    for (parts.with(name, item.schema); parts.step();) {
      if (parts.integer(0) < 0) {
        index.unique = false;
        break;
      }
      index.columns.push_back(parts.integer(0));
    }
    if (!index.columns.empty()) indexes.push_back(std::move(index));
  }
  if (std::ranges::any_of(indexes, &JoinIndex::primary)) return indexes;
  // A key with no index is the row id.
  sqlite::Statement key = connection.prepare("SELECT cid FROM pragma_table_info(?, ?) WHERE pk");
  if (key.with(item.table, item.schema).step()) {
    indexes.push_back({{static_cast<std::size_t>(key.integer(0))}, true, true, true});
  }
  return indexes;
}

}  // namespace

Relation describe_table(const PreparedQuery& query, const FromItem& item) {
  const std::string prefix = item.schema.empty() ? "" : quote(item.schema) + '.';
  Relation relation{.columns = columns_of(
                        query.connection.prepare("SELECT * FROM " + prefix + quote(item.table))),
                    .statistics = statistics_of(query, item.schema, item.table)};
  relation.rows_scanned = relation.rows();
  for (RelationColumn& column : relation.columns) {
    if (const auto place = relation.statistics->find_column(column.name)) {
      column.in_statistics = *place;
      column.distinct = relation.statistics->columns[*place].distinct;
    }
  }
  const auto note_key = [&](const std::vector<std::size_t>& key) {
    if (key.size() == 1) relation.columns.at(key.front()).distinct = relation.rows();
  };
  if (const TableProvider* provider = provider_of(query, item.schema, item.table)) {
    relation.remote = true;
    note_key(provider->key());
  } else if (!item.schema.empty()) {
    relation.indexes = indexes_of(query.connection, item);
  }
  for (const JoinIndex& index : relation.indexes) {
    if (index.unique) note_key(index.columns);
  }
  return relation;
}

Relation describe_subquery(const PreparedQuery& query, const QueryTokens& tokens,
                           const SelectCore& select, const FromItem& item, TableStatistics size) {
  std::string sql = fmt::format("SELECT * FROM {}", tokens.text(item.source));
  for (const QueryBlock* scope = select.query; scope != nullptr; scope = scope->parent) {
    if (!scope->with.empty())
      sql = fmt::format("{} SELECT * FROM ({})", tokens.text(scope->with), sql);
  }
  const sqlite::Statement statement = query.connection.prepare(sql);
  Relation relation{.columns = columns_of(statement),
                    .rows_scanned = static_cast<double>(size.rows)};
  for (int i = 0; i < std::ssize(relation.columns); ++i) {
    RelationColumn& column = relation.columns[i];
    const StatisticsPtr origin =
        statistics_of(query, or_empty(sqlite3_column_database_name(statement.handle(), i)),
                      or_empty(sqlite3_column_table_name(statement.handle(), i)));
    if (const auto place = origin->find_column(column.origin)) {
      column.in_statistics = size.columns.size();
      column.distinct = size.columns.emplace_back(origin->columns[*place]).distinct;
    }
  }
  relation.statistics = std::make_shared<TableStatistics>(std::move(size));
  return relation;
}

void inherit_access(Relation& subquery, const Relation& table) {
  subquery.rows_scanned = table.rows_scanned;
  subquery.remote = table.remote;
  for (const JoinIndex& index : table.indexes) {
    JoinIndex seen = index;
    seen.columns.clear();
    for (const std::size_t column : index.columns) {
      const auto found = std::ranges::find(subquery.columns, table.columns[column].origin,
                                           &RelationColumn::origin);
      if (found == subquery.columns.end()) break;
      seen.columns.push_back(found - subquery.columns.begin());
    }
    seen.unique = index.unique && seen.columns.size() == index.columns.size();
    if (!seen.columns.empty()) subquery.indexes.push_back(std::move(seen));
  }
}

}  // namespace millrace::sql
