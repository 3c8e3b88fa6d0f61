#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sql/join_scope.h"

namespace millrace::sql {

// SQL to run before a query, under OwnStatements.
struct Preparation {
  std::string required;
  // These follow. One fails if its expression does for some row, and the query is right without it.
  std::vector<std::string> indexes;
};

// A temporary table that stands in for an embedded one, which a loop would scan again and again.
//
// SQLite builds an index by itself only for the equality of a plain column. The copy has one for
// whatever the conditions compare: a range, an expression, each branch of an OR.
struct IndexedCopy {
  // The query must compare `function(expression)` with `+column`; see affinity.h.
  struct Conversion {
    std::string_view function;
    TokenRange expression;
    TokenRange column;
  };

  std::string name;
  std::string original;
  std::vector<Conversion> conversions;
  Preparation fill;  // it is empty until this has run
};

// Nothing if no condition could use an index.
std::optional<IndexedCopy> make_indexed_copy(sqlite::Connection& connection, const JoinScope& scope,
                                             std::size_t table, std::size_t number);

}  // namespace millrace::sql
