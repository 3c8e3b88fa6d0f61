#pragma once

#include <memory>

#include "connectors/mysql/server.h"

namespace millrace::mysql_source {

// A connection through Connector/C++, for catalog and split queries. It does not show its socket,
// so a query under way is not interrupted; it ends by itself, or after Server::kSilenceSeconds.
std::unique_ptr<QueryConnection> connect_for_catalog(Server& server);

}  // namespace millrace::mysql_source
