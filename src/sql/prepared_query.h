#pragma once

#include <span>

#include "platform/sqlite.h"
#include "sql/environment.h"
#include "sql/translation.h"

namespace millrace::sql {

// A query that SQLite has accepted as written, and all that planning it may consult.
struct PreparedQuery {
  const Translation& translation;
  const Environment& environment;
  sqlite::Connection& connection;
  const Patience& patience;
  std::span<const Value> parameters;  // empty if they are not known
};

}  // namespace millrace::sql
