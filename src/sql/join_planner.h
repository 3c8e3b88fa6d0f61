#pragma once

#include <string>
#include <vector>

#include "sql/indexed_copy.h"
#include "sql/prepared_query.h"
#include "sql/virtual_table.h"

// Chooses the order of a query's joins, and leaves the rest to SQLite. See docs/planning.md.
namespace millrace::sql {

// `statement` is the query as written, not yet bound. It is replaced by one with the same
// parameters, columns and rows, or on any error left as it is. Gives what must run before it. The
// origins of its columns may then be temporary tables.
Preparation plan_joins(const PreparedQuery& query, sqlite::Statement& statement);

// The lines of EXPLAIN.
std::vector<std::string> explain_joins(const PreparedQuery& query, const sqlite::Statement& written,
                                       const VirtualTables& tables);

}  // namespace millrace::sql
