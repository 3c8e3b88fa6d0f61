#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/schema.h"
#include "platform/sqlite.h"

// How SQL can reach the row ids of a table.
namespace millrace::sqlite {

// False for a table WITHOUT ROWID.
bool has_rowid(Connection& connection, std::string_view table);

// A name for the row id that none of the columns hides; empty if there is none.
std::string rowid_name(const std::vector<Column>& columns);

}  // namespace millrace::sqlite
