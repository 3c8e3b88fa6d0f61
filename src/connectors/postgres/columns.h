#pragma once

#include <map>
#include <memory>
#include <string>

#include "connectors/postgres/connection.h"
#include "metadata/source_columns.h"

namespace millrace::postgres {

using ColumnsById = std::map<std::string, std::shared_ptr<const SourceColumns>>;

// Of the tables in `oids`, an SQL array. One with no column is left out. Call it in a REPEATABLE
// READ transaction, so that a table's fingerprint and its description are of one moment.
ColumnsById describe_columns(Connection& connection, const std::string& oids, int server_version,
                             bool logs_generated_columns);

}  // namespace millrace::postgres
