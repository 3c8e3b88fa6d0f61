#pragma once

#include "connectors/postgres/connection.h"
#include "core/table_extras.h"

namespace millrace::postgres {

// Source has the contract.
TableExtras read_extras(Connection& connection, const TableSchema& schema);

}  // namespace millrace::postgres
