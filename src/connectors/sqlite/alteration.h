#pragma once

#include <string>
#include <vector>

#include "core/destination.h"
#include "platform/sqlite.h"

// Changing the columns of a table in place.
namespace millrace::embedded {

// Makes the same change in each of `tables`. False, with nothing changed, if SQLite cannot.
bool alter_columns(sqlite::Connection& connection, const std::vector<std::string>& tables,
                   const FollowedTable& before, const FollowedTable& after,
                   const std::vector<ColumnOrigin>& origins);

// The columns of `before` that no origin names.
std::vector<std::string> dropped_columns(const TableSchema& before,
                                         const std::vector<ColumnOrigin>& origins);

struct Erasure {
  bool some_went = false;
  KeptColumns kept;
};

// Drops those of these columns that the table has, as far as SQLite can. A bag is left with no
// hashes.
Erasure erase_columns(sqlite::Connection& connection, const std::string& table,
                      const std::vector<std::string>& names);

}  // namespace millrace::embedded
