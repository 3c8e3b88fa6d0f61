#pragma once

#include "sql/environment.h"

namespace millrace {

// Adds `table_stats()`, which describes the tables of `names`.
sql::Namespace with_table_stats(sql::Namespace names);

}  // namespace millrace
