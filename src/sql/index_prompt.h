#pragma once

#include <string_view>

#include "platform/sqlite.h"

namespace millrace::sql {

// A table of one row and no visible column, that claims to be large.
//
// SQLite indexes an inner table for a query only if it expects many outer rows. With no statistics
// of its own it expects ten from any search of an index, and then scans the inner table for each
// of what may be millions. Joined in between, this table corrects that and changes no result.
inline constexpr std::string_view kIndexPrompt = "_millrace_prompt";

void define_index_prompt(sqlite::Connection& connection);

}  // namespace millrace::sql
