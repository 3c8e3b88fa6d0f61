#pragma once

#include <string>
#include <vector>

#include "service/stream/plan.h"

// Keeps a target's columns able to hold their source's values when those change type.
namespace millrace::stream {

// The target's columns that are a column of the mirror, and store each of its values unaltered.
// The others convert, because whoever made the table chose so.
std::vector<std::string> exact_columns(const Plan& plan, const TableSchema& mirror);

// Makes the table anew if one of `exact` would now alter values, and returns whether it did.
// Its indexes stay, and with `keep_rows` its rows.
bool retype_target(sqlite::Connection& connection, const std::string& table, const Plan& plan,
                   const TableSchema& mirror, const std::vector<std::string>& exact,
                   bool keep_rows);

}  // namespace millrace::stream
