#pragma once

#include <memory>

#include "connectors/postgres/link.h"
#include "core/log_reader.h"

namespace millrace::postgres {

std::unique_ptr<LogReader> open_log_reader(Link& link, const LogPosition& position,
                                           LogDelivery delivery);

}  // namespace millrace::postgres
