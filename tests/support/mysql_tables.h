#pragma once

#include <string>
#include <vector>

#include "support/source_server.h"

// Reads MySQL and MariaDB tables of the connection's database in the forms that a copy must hold.
namespace millrace::harness {

std::vector<std::string> mysql_table_names(SqlClient& client);

// Changes the connection's time zone.
SourceTable read_mysql_table(SqlClient& client, const std::string& name);

}  // namespace millrace::harness
