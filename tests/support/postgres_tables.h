#pragma once

#include <string>
#include <vector>

#include "support/source_server.h"

// Reads PostgreSQL tables in the forms that a copy must hold.
namespace millrace::harness {

std::vector<std::string> postgres_table_names(SqlClient& client);

// Changes the connection's output settings.
SourceTable read_postgres_table(SqlClient& client, const std::string& name);

}  // namespace millrace::harness
