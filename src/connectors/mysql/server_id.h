#pragma once

#include <cstdint>
#include <memory>

#include "connectors/mysql/link.h"

namespace millrace::mysql_source {

// Reports that the job's id is the source's or a replica's, or that its range has none free.
void check_server_ids(Link& link, Findings& findings);

// The id for a reader of the binlog. The ranges of this process's other jobs avoid it while the
// pointer lives. Throws kServerIdClash if the job's range has none free.
std::shared_ptr<const std::uint32_t> take_server_id(Link& link);

}  // namespace millrace::mysql_source
