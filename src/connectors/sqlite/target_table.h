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

// The key's columns, quoted, with commas between.
std::string key_list(const TableSchema& schema);

}  // namespace millrace::embedded
