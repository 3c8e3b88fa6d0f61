#pragma once

#include <span>
#include <vector>

#include "core/value.h"
#include "sql/query_tables.h"
#include "sql/syntax/mysql_spellings.h"

// Drivers count on the server to convert a string to the type of the column that it is compared
// with, and SQLite does that only for numbers. These two do it in `column = value` and the other
// comparisons, BETWEEN and IN, if all the query's columns of that name have one type.
namespace millrace::sql {

// Drivers pad a time's fraction to six digits, but it is stored as text with no trailing zero.
void respell_times(QueryTables& tables, Respellings& found);

// The same for parameters. Some drivers also send bytes as a string.
std::vector<Value> fit_parameters(QueryTables& tables, std::span<const Value> parameters);

}  // namespace millrace::sql
