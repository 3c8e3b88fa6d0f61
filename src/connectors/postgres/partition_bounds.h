#pragma once

#include <optional>
#include <string_view>

#include "core/schema.h"

namespace millrace::postgres {

// The condition in a partition's FOR VALUES clause, if the copy can test it as the source does.
// `column` is the parent's partition key.
std::optional<Bound> parse_bound(const TableSchema& schema, std::size_t column,
                                 std::string_view clause);

}  // namespace millrace::postgres
