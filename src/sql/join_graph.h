#pragma once

#include "sql/join_order.h"
#include "sql/join_scope.h"

namespace millrace::sql {

// Weighs the tables and conditions of one SELECT. Those of an outer join count as an inner one's.
JoinGraph graph_of(const PreparedQuery& query, const JoinScope& scope);

// The rows that a LIMIT lets through or passes over, if it is constant.
std::optional<double> limit_of(const PreparedQuery& query, const QueryTokens& tokens,
                               const QueryBlock& block);

// The page cache that a query with a join has for each of its databases.
std::size_t join_cache_bytes(const Translation& query);

}  // namespace millrace::sql
