#pragma once

#include "platform/sqlite.h"
#include "sql/environment.h"
#include "sql/translation.h"
#include "sql/virtual_table.h"

namespace millrace::sql {

// A connection for one query. It holds the databases and tables that the query names, and can do
// nothing but read them. Since none is reused, none can hold a dropped file or an old snapshot.
sqlite::Connection open_sandbox(const Translation& query, const Environment& environment,
                                VirtualTables& tables);

}  // namespace millrace::sql
