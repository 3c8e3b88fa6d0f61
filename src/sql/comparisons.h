#pragma once

#include <optional>
#include <vector>

#include "core/table_provider.h"
#include "sql/prepared_query.h"
#include "sql/query_tokens.h"

// The shapes of condition that the planner understands. A chain of comparisons is cut at its first
// sign, which does for an estimate; whoever rewrites a condition must rule that out.
namespace millrace::sql {

struct Comparison {
  TokenRange left;
  Filter::Test test = Filter::Test::kAmong;
  std::vector<TokenRange> right;  // as many as a Filter has values
  bool is_list = false;           // IN, where a subquery is one element

  // With its sides swapped, if it can be.
  std::optional<Comparison> mirrored() const;
};

// The conditions that AND joins.
std::vector<TokenRange> conjuncts_of(const QueryTokens& tokens, TokenRange condition);

// What one of them amounts to: two for BETWEEN, one a column for rows, none for an unknown shape.
std::vector<Comparison> comparisons_of(const QueryTokens& tokens, TokenRange term);

// The value of an expression of literals, parameters and dates, unless it is NULL.
std::optional<Value> constant_value(const PreparedQuery& query, const QueryTokens& tokens,
                                    TokenRange expression);

}  // namespace millrace::sql
