#pragma once

#include "core/patience.h"
#include "platform/sqlite.h"

namespace millrace::sql {

bool has_run_out(const Patience& patience);

// Makes the connection's statements fail once it has. `patience` must outlive them.
void end_when_run_out(sqlite::Connection& connection, Patience& patience);

}  // namespace millrace::sql
