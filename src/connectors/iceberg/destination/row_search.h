#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "connectors/iceberg/destination/target.h"
#include "core/row_batch.h"

namespace millrace::iceberg::destination {

using RowTest = std::function<bool(RowView)>;

// Whether a row meets all the bounds. Nothing if the sheet cannot tell. Both must outlive it.
std::optional<RowTest> test_for(const std::vector<Bound>& bounds, const Sheet& sheet,
                                const TableSchema& source);

// As DestinationTransaction::find_rows matches.
bool matches(RowView row, RowView pattern, const Sheet& sheet);

}  // namespace millrace::iceberg::destination
