#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "sql/lexer.h"
#include "sql/statement.h"

namespace millrace::sql {

// A place where a query names a table. Positions are indexes of tokens.
struct TableReference {
  ObjectName name;
  std::size_t first = 0;
  std::size_t last = 0;      // the last token of the name
  bool called = false;       // a parenthesis follows, as in jobs()
  bool needs_alias = false;  // it could have one, and has none
};

// The tables that a query reads, in the order written, but for those that its own WITH defines.
// It follows parentheses and clause keywords only: SQLite judges the grammar afterwards.
std::vector<TableReference> find_table_references(std::span<const Token> tokens);

}  // namespace millrace::sql
