#pragma once

#include "core/user.h"
#include "sql/syntax/statement.h"

namespace millrace {

// Throws kForbidden unless the user is an admin, or the statement only reads.
void check_right(const User& user, const sql::Statement& statement);

}  // namespace millrace
