#pragma once

#include <string>
#include <string_view>

#include "connectors/mysql/binlog/event.h"
#include "core/position.h"

// A snapshot is the place in the binlog before which a read saw all of a table's changes, and after
// which it saw none.
namespace millrace::mysql_source {

std::string snapshot_at(const LogPosition& position);
// For the transaction that began with `start` and ends at `end`.
bool snapshot_saw(std::string_view snapshot, const TransactionStart& start, const LogPosition& end);

}  // namespace millrace::mysql_source
