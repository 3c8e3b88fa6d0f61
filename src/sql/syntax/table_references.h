#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/table_provider.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/statement.h"

namespace millrace::sql {

// A place where a query names a table. Positions are indexes of tokens.
struct TableReference {
  ObjectName name;
  std::size_t first = 0;
  std::size_t last = 0;      // the last token of the name and its version
  bool called = false;       // a parenthesis follows, as in jobs()
  bool needs_alias = false;  // it could have one, and has none
  std::optional<TableVersion> version;

  bool is_function() const { return called && name.database.empty(); }
};

// The tables that a query reads, in the order written, but for those that its own WITH defines.
// It follows parentheses and clause keywords only: SQLite judges the grammar afterwards.
std::vector<TableReference> find_table_references(std::span<const Token> tokens);

// The places that it leaves out because `FROM DUAL` stands for no table there.
std::vector<TableReference> find_duals(std::span<const Token> tokens);

// Whether this is STRAIGHT_JOIN between two tables, and not after SELECT.
bool joins_straight(std::span<const Token> tokens, std::size_t at);

}  // namespace millrace::sql
