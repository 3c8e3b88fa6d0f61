#pragma once

#include <functional>
#include <memory>

#include "connectors/postgres/destination/site.h"

namespace millrace::postgres::destination {

std::unique_ptr<DestinationTransaction> begin_transaction(
    Site& site, const std::function<void()>& while_waiting);

}  // namespace millrace::postgres::destination
