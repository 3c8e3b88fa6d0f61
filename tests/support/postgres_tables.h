#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/source_server.h"

// Reads PostgreSQL tables in the forms that a copy must hold.
namespace millrace::harness {

std::vector<std::string> postgres_table_names(SqlClient& client);

enum class Form : std::uint8_t {
  kStored,   // as the embedded store holds each value
  kPrinted,  // as the server prints it
};

// No columns if there is no such table. Changes the connection's output settings.
SourceTable read_postgres_table(SqlClient& client, const std::string& name,
                                Form form = Form::kStored);

}  // namespace millrace::harness
