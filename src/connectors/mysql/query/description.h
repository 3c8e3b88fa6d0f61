#pragma once

#include <optional>

#include "connectors/remote/session.h"

namespace millrace::mysql_source {

// The columns of a table or a view that the account may read, but not its key. Nothing if there are
// none.
std::optional<remote::TableDescription> describe_columns(QueryConnection& connection, bool mariadb,
                                                         const TableName& name);

void add_primary_key(QueryConnection& connection, TableSchema& schema);

}  // namespace millrace::mysql_source
