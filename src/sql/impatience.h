#pragma once

#include "core/patience.h"
#include "platform/sqlite.h"

namespace millrace::sql {

// Makes the connection's statements fail once `patience` has run out. It must outlive them.
void end_when_run_out(sqlite::Connection& connection, Patience& patience);

}  // namespace millrace::sql
