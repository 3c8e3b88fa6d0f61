#pragma once

#include <stop_token>
#include <string>
#include <variant>

#include "connectors/sqlite/store.h"
#include "sql/syntax/statement.h"

namespace millrace {

using TableStatement =
    std::variant<sql::CreateTable, sql::DropTable, sql::CreateIndex, sql::DropIndex>;

// Runs it between the commits of the database's jobs: wholly and durably, or not at all.
void run_table_statement(embedded::Store& store, const std::string& database,
                         const TableStatement& statement, const std::stop_token& stop);

}  // namespace millrace
