#pragma once

#include "sql/syntax/statement.h"
#include "sql/syntax/token_cursor.h"

namespace millrace::sql {

// These three start after the word CATALOG.
CreateCatalog parse_create_catalog(TokenCursor& in);
AlterCatalog parse_alter_catalog(TokenCursor& in);
DropCatalog parse_drop_catalog(TokenCursor& in);
// Starts after the word REFRESH.
Refresh parse_refresh(TokenCursor& in);

}  // namespace millrace::sql
