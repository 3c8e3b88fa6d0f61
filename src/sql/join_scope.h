#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sql/relation.h"

namespace millrace::sql {

struct ColumnId {
  std::size_t table = 0;
  std::size_t column = 0;
  auto operator<=>(const ColumnId&) const = default;
};

// By USING or NATURAL. The bare name means the left one, and `*` leaves out the right one.
struct SharedColumn {
  ColumnId left;
  ColumnId right;
};

// What names mean in one SELECT. It has a relation for each item of its FROM.
class JoinScope {
 public:
  JoinScope(const QueryTokens& tokens, const SelectCore& select, std::vector<Relation> relations);

  const QueryTokens& tokens() const { return *tokens_; }
  const SelectCore& select() const { return *select_; }
  const std::vector<Relation>& relations() const { return relations_; }
  const std::vector<SharedColumn>& shared() const { return shared_; }
  const RelationColumn& column(ColumnId id) const {
    return relations_[id.table].columns[id.column];
  }

  // If the expression is nothing but one of these tables' columns.
  std::optional<ColumnId> column_at(TokenRange expression) const;
  // A bare name in a subquery is taken to be the subquery's own.
  TableSet tables_in(TokenRange expression) const;
  // The conditions of ON and WHERE that AND joins.
  std::vector<TokenRange> terms() const;
  // Whether a table function may take an argument from a table that is written after it.
  bool looks_ahead() const;

 private:
  void share(ColumnId right);

  const QueryTokens* tokens_;
  const SelectCore* select_;
  std::vector<Relation> relations_;
  std::map<std::string, std::vector<ColumnId>> by_name_;  // in lower case, and from left to right
  std::vector<SharedColumn> shared_;
};

}  // namespace millrace::sql
