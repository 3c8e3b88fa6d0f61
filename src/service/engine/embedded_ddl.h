#pragma once

#include <stop_token>
#include <string>
#include <variant>

#include "connectors/sqlite/store.h"
#include "sql/statement.h"

namespace millrace {

using TableStatement =
    std::variant<sql::CreateTable, sql::DropTable, sql::CreateIndex, sql::DropIndex>;

// Runs it between the commits of the database's jobs: wholly and durably, or not at all.
void run_table_statement(embedded::Store& store, const std::string& database,
                         const TableStatement& statement, const std::stop_token& stop);

// Throws kInvalid for a name that is Millrace's or SQLite's own.
void refuse_reserved_name(std::string_view name);
bool has_table(sqlite::Connection& connection, const std::string& table);
// The name of the job that writes the table; empty if none does.
std::string writer_of(sqlite::Connection& connection, const std::string& table);

}  // namespace millrace
