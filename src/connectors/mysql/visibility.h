#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "connectors/mysql/server.h"

namespace millrace::mysql_source {

// Makes a read see every transaction that the log has delivered, where the server cannot be asked
// which are visible: on MySQL without GTIDs, and for MariaDB's XA commits.
//
// A transaction is committed moments after it is logged, so a read trails the last one by a margin.
// Under semi-synchronous replication it may wait for a replica in between, for any length of time.
// It holds its table's lock meanwhile, so the read first passes a momentary LOCK TABLES.
// Threads may share it.
class ReadBarrier {
 public:
  explicit ReadBarrier(Server& server);

  // `commit_time` is by the server's clock.
  void note_delivered(UnixMillis commit_time);
  // Outside a transaction. Throws kTableBusy if a writer does not let go in time.
  void pass(QueryConnection& connection, const TableName& table);

 private:
  Server& server_;
  std::mutex mutex_;
  Instant clear_at_;
  std::uint64_t delivered_ = 1;  // an earlier run may have delivered some
  std::map<TableName, std::uint64_t> passed_;
};

}  // namespace millrace::mysql_source
