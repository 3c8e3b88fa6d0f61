#pragma once

#include <memory>

#include "connectors/postgres/connection.h"

namespace millrace::postgres {

// A connection through libpqxx, for catalog and split queries.
std::unique_ptr<Connection> connect_for_catalog(Server& server);

}  // namespace millrace::postgres
