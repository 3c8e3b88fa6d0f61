#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "connectors/mysql/link.h"
#include "core/source.h"

// Asking the server where its binlog stands. Source has the contracts.
namespace millrace::mysql_source {

struct BinlogFile {
  std::string name;
  std::uint64_t size = 0;
};

std::vector<BinlogFile> binlog_files(Link& link);
// The row of SHOW BINARY LOG STATUS.
TextRow binlog_status(QueryConnection& connection, const ServerFacts& facts);

LogPosition log_end(QueryConnection& connection, const ServerFacts& facts);
// With GTIDs or on MariaDB: a position before which every transaction is visible.
LogPosition visible_position(QueryConnection& connection, const ServerFacts& facts);
// Adds the transactions that precede the position, which MariaDB can tell for any event. A
// position that the server gave is unknown only if its file was just purged, and the next will do.
LogPosition with_mariadb_gtids(QueryConnection& connection, const ServerFacts& facts,
                               LogPosition position, Reason if_unknown = Reason::kSourceError);
LogPosition start_position(Link& link);

void check_history(Link& link, const LogPosition& position);
// Throws unless the server still has all that follows `position`.
void check_retention(Link& link, const LogPosition& position);
LogStatus log_status(Link& link, const LogPosition& applied);

[[noreturn]] void throw_binlog_lost(std::string_view needed, std::string_view detail);

}  // namespace millrace::mysql_source
