#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/source_server.h"

// Reads PostgreSQL tables in the forms that a copy must hold.
namespace millrace::harness {

std::vector<std::string> postgres_table_names(SqlClient& client);

// No columns if there is no such table. Those for which `as_printed` holds come as the server
// prints them, and the others as the embedded store holds them. Changes the connection's output
// settings.
SourceTable read_postgres_table(SqlClient& client, const std::string& name,
                                const std::function<bool(const SourceColumn&)>& as_printed = {});

}  // namespace millrace::harness
