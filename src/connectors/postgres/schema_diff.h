#pragma once

#include "core/source.h"

namespace millrace::postgres {

// PostgreSQL logs no DDL, so what happened is inferred from two readings of the catalog.
SchemaChange compare_schemas(const TableSchema& before, const TableSchema& after);

}  // namespace millrace::postgres
