#pragma once

#include <string_view>

#include "sql/syntax/statement.h"

namespace millrace::sql {

// Parses one statement; a final `;` is fine. Throws kSyntax with the line, the column and what was
// expected, kReadOnly for a statement that would write, and kLimit beyond statement_limits.h.
Statement parse(std::string_view text);

}  // namespace millrace::sql
