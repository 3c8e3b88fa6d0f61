#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/statistics.h"
#include "sql/join_order.h"
#include "sql/prepared_query.h"
#include "sql/query_outline.h"

namespace millrace::sql {

struct RelationColumn {
  std::string name;
  bool numeric = false;                  // by its affinity
  std::size_t in_statistics = SIZE_MAX;  // its place there
  std::optional<double> distinct;
  std::string origin;  // its name in the table that it comes from
};

// What the planner knows of one table in a FROM clause.
struct Relation {
  std::vector<RelationColumn> columns;
  StatisticsPtr statistics = unknown_statistics();
  std::vector<JoinIndex> indexes;
  double rows_scanned = 0;  // more than it has, if it is a subquery that filters
  bool remote = false;

  double rows() const { return static_cast<double>(statistics->rows); }
};

// An embedded or provided table, or a table function.
Relation describe_table(const PreparedQuery& query, const FromItem& item);

// A subquery or WITH table of `select`, given its size. A column that is a table's own keeps that
// one's statistics. Throws if the subquery depends on an outer row.
Relation describe_subquery(const PreparedQuery& query, const QueryTokens& tokens,
                           const SelectCore& select, const FromItem& item, TableStatistics size);

// For a subquery that SQLite reads straight from `table`.
void inherit_access(Relation& subquery, const Relation& table);

}  // namespace millrace::sql
