#pragma once

#include <string>

#include "core/destination.h"
#include "platform/sqlite.h"

// Making a job's table, or taking over one that is there.
namespace millrace::embedded {

// Why this table cannot be made or taken over; empty if it can. `connection` is null if the
// database does not exist yet.
std::string obstacle_to(sqlite::Connection* connection, const FollowedTable& table,
                        ExistingTables existing);

// Needs there to be no obstacle.
void make_table(sqlite::Connection& connection, const FollowedTable& table,
                ExistingTables existing);

// Why no table can have these names; empty if one can.
std::string obstacle_in_names(const FollowedTable& table);

void make_empty_table(sqlite::Connection& connection, const std::string& name,
                      const TableSchema& schema);

// Whether a column that is declared so stores every value of this type unaltered.
bool keeps_values(std::string_view declared, const ColumnType& type);
// Whether a value that both types have is stored the same in each.
bool stored_alike(const ColumnType& a, const ColumnType& b);
// Whether what a column holds reads the same under the other declared type.
bool may_redeclare(std::string_view from, std::string_view to);

// The key's columns, quoted, with commas between.
std::string key_list(const TableSchema& schema);

}  // namespace millrace::embedded
