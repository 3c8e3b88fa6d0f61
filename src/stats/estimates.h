#pragma once

#include <cstddef>
#include <span>

#include "core/statistics.h"
#include "core/table_provider.h"

// Guesses from statistics. Columns are indexes into `TableStatistics::columns`; one beyond them, or
// one of which nothing is known, gets a fixed guess.
namespace millrace::stats {

// The rows that pass all of `filters`: at least one, unless the table is empty. The filters on one
// column are taken as one condition, and different columns as independent.
double estimate_rows(const TableStatistics& table, std::span<const Filter> filters);

// The distinct values of a column, without NULL: from one up to the table's rows.
double estimate_distinct(const TableStatistics& table, std::size_t column);

}  // namespace millrace::stats
