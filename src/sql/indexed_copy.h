#pragma once

#include <optional>
#include <string>

#include "sql/join_scope.h"

namespace millrace::sql {

// A temporary table that stands in for an embedded one, which a loop would scan again and again.
//
// SQLite builds an index by itself only for the equality of a plain column. The copy has one for
// whatever the conditions compare: a range, an expression, each branch of an OR.
struct IndexedCopy {
  std::string name;
  std::string original;
  std::string fill_sql;  // it is empty until this has run, under OwnStatements
};

// Nothing if no condition could use an index.
std::optional<IndexedCopy> make_indexed_copy(sqlite::Connection& connection, const JoinScope& scope,
                                             std::size_t table, std::size_t number);

}  // namespace millrace::sql
