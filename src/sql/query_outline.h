#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "sql/query_tokens.h"

// Where the clauses and joins of a query are. Expressions stay runs of tokens.
namespace millrace::sql {

struct QueryBlock;

// One table of a FROM clause, and how it is joined to those before it.
struct FromItem {
  enum class Join : std::uint8_t { kInner, kCross, kOuter };

  // What its columns are qualified by. Empty for a subquery with no alias.
  const std::string& name() const { return alias.empty() ? table : alias; }

  TokenRange joiner;  // such as `,` or `LEFT JOIN`
  Join join = Join::kInner;
  bool natural = false;
  TokenRange source;     // the name or the subquery
  TokenRange arguments;  // of a table function
  TokenRange whole;      // with its arguments, alias and INDEXED BY
  std::string schema;    // empty unless it is a stored or a provided table
  std::string table;
  std::string alias;
  const QueryBlock* query = nullptr;  // for a subquery or a WITH table
  std::vector<std::string> using_columns;
};

// One SELECT or VALUES, as between UNIONs.
struct SelectCore {
  const QueryBlock* query = nullptr;
  std::size_t keyword = 0;
  std::vector<TokenRange> results;  // for VALUES, the rows
  TokenRange from;                  // clauses are without their keywords
  std::vector<FromItem> items;      // parentheses around joins are looked through
  std::vector<TokenRange> on;
  TokenRange where;
  TokenRange group_by;
  std::size_t end = 0;
  bool distinct = false;
  bool aggregates = false;
  bool has_window = false;
  // False if parentheses in FROM change what names mean.
  bool is_flat = true;

  // Whether each row of its join gives one row, as soon as it is found.
  bool streams() const { return !distinct && !aggregates && !has_window; }
};

// A whole query or subquery.
struct QueryBlock {
  const QueryBlock* parent = nullptr;
  std::size_t depth = 0;
  TokenRange with;
  std::map<std::string, const QueryBlock*> with_tables;  // in lower case
  std::vector<const SelectCore*> selects;
  TokenRange order_by;
  TokenRange limit;
};

class QueryOutline {
 public:
  explicit QueryOutline(const QueryTokens& tokens);
  QueryOutline(const QueryOutline&) = delete;
  QueryOutline& operator=(const QueryOutline&) = delete;
  ~QueryOutline() = default;

  // Each comes after those that are written inside it.
  const std::deque<SelectCore>& selects() const { return selects_; }

 private:
  QueryBlock& read_query(TokenRange range, const QueryBlock* parent);
  std::size_t read_with(TokenRange range, QueryBlock& query);
  SelectCore read_select(TokenRange range, const QueryBlock& query);
  void read_from(TokenRange range, SelectCore& select);
  void read_item(TokenRange range, TokenRange joiner, SelectCore& select);
  void read_source(FromItem& item, const SelectCore& select);
  void read_subqueries(TokenRange range, const QueryBlock& parent);

  const QueryTokens& tokens_;
  std::deque<QueryBlock> queries_;
  std::deque<SelectCore> selects_;
};

}  // namespace millrace::sql
