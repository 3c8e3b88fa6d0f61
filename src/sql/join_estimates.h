#pragma once

#include <map>
#include <optional>

#include "sql/join_order.h"
#include "sql/join_scope.h"

namespace millrace::sql {

struct JoinEstimate {
  JoinScope scope;
  JoinGraph graph;

  // Whether every table has a row count to plan by.
  bool trusted() const;
};

// The estimates for the SELECTs of one query. A subquery in FROM is sized from its own.
class JoinEstimates {
 public:
  JoinEstimates(const PreparedQuery& query, const QueryTokens& tokens)
      : query_(query), tokens_(tokens) {}

  // Null if anything went wrong, or while it is being worked out for a recursive WITH.
  const JoinEstimate* of(const SelectCore& select);

 private:
  Relation describe(const SelectCore& select, const FromItem& item);
  std::optional<double> rows_of(const SelectCore& select);

  const PreparedQuery& query_;
  const QueryTokens& tokens_;
  std::map<const SelectCore*, std::optional<JoinEstimate>> known_;
};

}  // namespace millrace::sql
