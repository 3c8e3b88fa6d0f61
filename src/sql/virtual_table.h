#pragma once

#include "platform/sqlite.h"
#include "sql/environment.h"

namespace millrace::sql {

// Makes the table readable as `main.<name>`. It must outlive the connection.
void register_virtual_table(sqlite::Connection& connection, const ProvidedTable& table);

}  // namespace millrace::sql
