#pragma once

#include <string>
#include <vector>

#include "connectors/postgres/connection.h"
#include "connectors/postgres/log_settings.h"
#include "core/source.h"

// Reading the source's catalog. Source has the contracts.
namespace millrace::postgres {

std::vector<SourceTable> list_tables(Connection& connection, const Server& server,
                                     const LogSettings& log, const TableFilter& wanted);

std::vector<TableSize> estimate_sizes(Connection& connection,
                                      const std::vector<const TableSchema*>& tables);

// Once for each connection, before `signature_sql`.
void prepare_signature(Connection& connection);
// Gives the table's present signature, or no row if it is gone.
std::string signature_sql(const TableSchema& schema);
bool has_signature(const TextRows& answer, const TableSchema& schema);

}  // namespace millrace::postgres
