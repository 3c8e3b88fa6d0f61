#pragma once

#include <string_view>

#include "core/table_extras.h"

namespace millrace::mysql_source {

// Reads them from the answer to SHOW CREATE TABLE, which alone tells all of them to an account that
// may only read. Source has the contract.
TableExtras extras_in(std::string_view create_table, const TableSchema& schema);

}  // namespace millrace::mysql_source
