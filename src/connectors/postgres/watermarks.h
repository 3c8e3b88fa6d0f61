#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "connectors/postgres/connection.h"

namespace millrace::postgres {

inline constexpr Lsn kWalPageBytes = 8192;

// The server flushes in the background up to a page's end, wherever in a record that falls.
inline bool may_cut_a_record(Lsn flushed) { return flushed % kWalPageBytes == 0; }

// Finds a flushed position after every transaction that is visible. Threads may share it.
//
// An asynchronous commit is visible before it is flushed, so the flush position may be too early.
// The insert position is late enough, but an idle server may never flush up to it. The server does
// flush each commit within three wal_writer_delays. So: take the insert position, wait until it is
// flushed or that time has passed, and use whichever of the two is then lower.
class Watermarks {
 public:
  explicit Watermarks(Server& server) : server_(server) {}

  // After a read, pass the connection that made it: that it still answers shows that the server has
  // not crashed and lost what the read saw.
  LogPosition take(Connection& connection);

 private:
  // The first sight of a snapshot. While it stays the same, nothing new has become visible.
  struct Sighting {
    std::string snapshot;
    Lsn inserted = 0;
    Instant flushed_by;
  };

  Server& server_;
  std::mutex mutex_;
  Sighting latest_;
};

}  // namespace millrace::postgres
