#pragma once

#include "sql/syntax/statement.h"
#include "sql/syntax/token_cursor.h"

// Tables and indexes of the embedded store. Each function starts after the word TABLE or INDEX.
namespace millrace::sql {

CreateTable parse_create_table(TokenCursor& in);
DropTable parse_drop_table(TokenCursor& in);
CreateIndex parse_create_index(TokenCursor& in, bool unique);
DropIndex parse_drop_index(TokenCursor& in);

}  // namespace millrace::sql
