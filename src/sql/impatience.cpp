#include "sql/impatience.h"

#include <sqlite3.h>

#include "platform/clock.h"

namespace millrace::sql {

void end_when_run_out(sqlite::Connection& connection, Patience& patience) {
  constexpr int kStepsBetweenChecks = 200;
  const auto check = [](void* data) { return has_run_out(*static_cast<Patience*>(data)) ? 1 : 0; };
  sqlite3_progress_handler(connection.handle(), kStepsBetweenChecks, check, &patience);
}

}  // namespace millrace::sql
