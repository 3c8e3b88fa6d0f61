#pragma once

#include "sql/environment.h"

namespace millrace::sql {

// `names` plus information_schema's schemata, tables and columns, which describe `names`.
Namespace with_information_schema(Namespace names);

}  // namespace millrace::sql
