#pragma once

#include <memory>

#include "connectors/mysql/link.h"
#include "core/log_reader.h"

namespace millrace::mysql_source {

std::unique_ptr<LogReader> open_log_reader(Link& link, const LogPosition& position);

}  // namespace millrace::mysql_source
