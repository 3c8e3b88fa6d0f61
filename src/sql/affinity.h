#pragma once

#include <string_view>

#include "platform/sqlite.h"

// Before it compares a value with a column, SQLite converts it by the column's affinity. It uses no
// index on an expression for that, unless the conversion is a part of the expression.
namespace millrace::sql {

// The function that converts as a column of this type would. Empty if that converts nothing.
std::string_view conversion_for(std::string_view declared_type);

void define_conversions(sqlite::Connection& connection);

}  // namespace millrace::sql
