#pragma once

#include <string>
#include <string_view>

#include "core/schema.h"

// In a catalog, FollowedTable::target is `table`, or `schema.table` for a table outside the job's
// own schema. A part that holds a dot or a double quote is in double quotes.
namespace millrace {

// One table has one spelling, so targets can be compared as text.
std::string spell_target(const TableName& name, std::string_view own_schema);
TableName parse_target(std::string_view target, std::string_view own_schema);

}  // namespace millrace
