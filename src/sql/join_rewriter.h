#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "sql/indexed_copy.h"
#include "sql/join_scope.h"

namespace millrace::sql {

// Fixes join orders in a query's text. SQLite never moves a table to the left of a CROSS JOIN.
//
// Every SELECT takes one call, after those inside it.
class JoinRewriter {
 public:
  explicit JoinRewriter(const QueryTokens& tokens);

  // Makes `db.table.column` into `table.column`, which finds a copy too. Call it before all else.
  void drop_database_before(std::string_view table);
  // Has the item read the copy under the same name. Call it before `leave` or `follow`.
  void substitute(const FromItem& item, const IndexedCopy& copy);

  void leave(const SelectCore& select);

  // Only inner joins may leave the written order. Their conditions then move to WHERE, and `*` and
  // USING are spelled out. Throws if the meaning would change; where a name only becomes ambiguous,
  // SQLite refuses the text.
  void follow(const JoinScope& scope, std::span<const JoinStep> steps);

  std::string text() const;

 private:
  std::string qualifier_of(const JoinScope& scope, std::size_t table) const;
  std::string full_name(const JoinScope& scope, ColumnId id) const;
  std::string take(TokenRange range);
  void put(std::size_t at, std::string text);
  void pin_in_place(const SelectCore& select, std::span<const JoinStep> steps);
  void move_tables(const JoinScope& scope, std::span<const JoinStep> steps);
  void hide_filters(const JoinScope& scope, std::size_t table);
  void keep_headings(const SelectCore& select);
  // Returns the names that ORDER BY takes for columns of the result.
  std::set<std::string> expand_stars(const JoinScope& scope);
  void qualify_shared(const JoinScope& scope, std::set<std::string> headings);
  bool name_result(const JoinScope& scope, ColumnId id);
  void qualify_in(const JoinScope& scope, TokenRange range);
  std::string take_conditions(const JoinScope& scope);

  const QueryTokens& tokens_;
  std::vector<std::string> pieces_;  // what stands in each token's place
  std::set<std::size_t> changed_;
  std::set<const FromItem*> substituted_;
};

}  // namespace millrace::sql
