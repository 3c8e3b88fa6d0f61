#pragma once

#include "sql/environment.h"

namespace millrace::sql {

// `names` plus the tables of information_schema, which describe `names` or a catalog.
Namespace with_information_schema(Namespace names);

}  // namespace millrace::sql
