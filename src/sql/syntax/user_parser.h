#pragma once

#include "sql/syntax/statement.h"
#include "sql/syntax/token_cursor.h"

// Each starts after the statement's first words, such as CREATE USER.
namespace millrace::sql {

CreateUser parse_create_user(TokenCursor& in);
AlterUser parse_alter_user(TokenCursor& in);
DropUser parse_drop_user(TokenCursor& in);
// After GRANT, or else REVOKE.
SetAdmin parse_set_admin(TokenCursor& in, bool grant);

}  // namespace millrace::sql
