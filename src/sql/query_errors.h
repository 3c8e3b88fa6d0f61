#pragma once

#include "platform/sqlite.h"
#include "sql/edited_text.h"

namespace millrace::sql {

// Throws the connection's last error, in terms of the query as the user wrote it.
[[noreturn]] void throw_query_error(sqlite::Connection& connection, const EditedText& query);

}  // namespace millrace::sql
