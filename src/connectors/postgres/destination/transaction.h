#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "connectors/postgres/destination/site.h"

namespace millrace::postgres::destination {

enum class Purpose : std::uint8_t { kChunk, kOther };

std::unique_ptr<DestinationTransaction> begin_transaction(
    Site& site, Purpose purpose, const std::function<void()>& while_waiting);

}  // namespace millrace::postgres::destination
