#pragma once

#include <memory>

#include "core/catalog.h"
#include "core/endpoint.h"

namespace millrace::mysql_source {

// A MySQL or MariaDB server. It needs no binlog, and no right but SELECT.
std::unique_ptr<Catalog> make_catalog(const Endpoint& endpoint);

}  // namespace millrace::mysql_source
