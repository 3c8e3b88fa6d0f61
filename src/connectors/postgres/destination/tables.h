#pragma once

#include <string>
#include <vector>

#include "connectors/postgres/destination/store.h"

// Making, emptying and dropping tables.
namespace millrace::postgres::destination {

// With a column of each of `types`, and its key or its hash. A target's key may be postponed.
void make_table(Session& session, Site& site, const TableName& name, const FollowedTable& table,
                const std::vector<std::string>& types);
std::vector<std::string> default_types(const Site& site, const TableSchema& schema);

// Gives a bag's table its hash column and the index on it, and hashes its rows.
void hash_rows(Session& session, Site& site, const TableName& name, const FollowedTable& table);
// Hashes the rows in one of the places that hold a bag's.
std::string rehash_sql(const Store& bag, const std::string& place);
// Whether a bag's rows were hashed with the order and the types that its columns have now.
bool has_current_hashes(const Site& site, const Store& bag);

bool holds_rows(Session& session, const TableName& name);
void empty_table(Session& session, const TableName& name);
void drop_table(Session& session, Site& site, const TableName& name);
// Drops what the job keeps for a table, in it and beside it.
void drop_accessories(Session& session, Site& site, const FollowedTable& table);

}  // namespace millrace::postgres::destination
