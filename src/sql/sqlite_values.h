#pragma once

#include "core/value.h"

struct sqlite3_context;
struct sqlite3_value;

// Values in and out of SQLite's callbacks.
namespace millrace::sql {

ValueView argument_value(sqlite3_value* argument);
// Copies the value.
void set_result(sqlite3_context* context, ValueView value);

}  // namespace millrace::sql
