#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sql/edited_text.h"
#include "sql/environment.h"

namespace millrace::sql {

// The function that `@@name` becomes.
inline constexpr std::string_view kVariableFunction = "_millrace_variable";

// A query as SQLite is to see it, and what must be in place first.
struct Translation {
  EditedText sql;
  std::vector<Database> databases;             // to attach, each under its schema_name
  std::vector<const ProvidedTable*> provided;  // to register, each under its own name
};

// Qualifies every table, since SQLite would look for a bare name in all attached databases, and
// respells what only MySQL has: escapes in strings, `#` comments, `@@variables` and DUAL.
// The result refers to both arguments.
Translation translate(std::string_view query, const Environment& environment);

// A database's own name, unless SQLite reserves it.
std::string schema_name(const Database& database);

}  // namespace millrace::sql
