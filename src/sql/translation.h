#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sql/edited_text.h"
#include "sql/environment.h"
#include "sql/query_tables.h"

namespace millrace::sql {

// The function that `@@name` becomes.
inline constexpr std::string_view kVariableFunction = "_millrace_variable";

struct NeededTable {
  std::string module;  // the name under which SQLite is to find it
  ProvidedTable table;
};

// A query as SQLite is to see it, and what must be in place first.
struct Translation {
  EditedText sql;
  std::vector<Database> databases;    // to attach, each under its schema_name
  std::vector<NeededTable> provided;  // to register
};

// Qualifies every table, since SQLite would look for a bare name in all attached databases, and
// respells what only MySQL has: escapes in strings, `#` comments, `@@variables`, DUAL,
// STRAIGHT_JOIN, and what mysql_spellings.h and compared_values.h list.
// The result refers to `query`.
Translation translate(std::string_view query, const Environment& environment, QueryTables& tables);

// A database's own name, unless SQLite reserves it.
std::string schema_name(const Database& database);

}  // namespace millrace::sql
