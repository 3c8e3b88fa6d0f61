#pragma once

#include <memory>

#include "core/catalog.h"
#include "core/endpoint.h"

namespace millrace::postgres {

// One database of a PostgreSQL server, which may be a standby. Its schemas are the databases.
std::unique_ptr<Catalog> make_catalog(const Endpoint& endpoint);

}  // namespace millrace::postgres
